// Packs this machine's newest Codex session, or the sample session where there is none.
import { spawnSync } from 'node:child_process';
import { writeShownSample } from '../src/features/sample/sample-session';
import { listSessions } from '../src/agents/shared/sessions/discover';
import { shippedPath, storePath } from '../src/support/locations';
import { codexPath } from '../src/agents/codex/home';

async function chooseSession() {
  const [newest] = await listSessions();
  if (newest) {
    console.log(`\nPacking your newest Codex session, ${newest.threadId}.\n`);
    return newest.path;
  }
  console.log(`\n${codexPath()} has no Codex session, so this packs a made-up sample.\n`);
  return (await writeShownSample(storePath('sample'))).path;
}

chooseSession().then((session) => {
  const command = [shippedPath('dist', 'cli.js'), 'pack', session];
  process.exitCode = spawnSync(process.execPath, command, { stdio: 'inherit' }).status ?? 1;
});
