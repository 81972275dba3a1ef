import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { deriveState } from '../../../src/core/briefing/derive';
import { rebuildFiles } from '../../../src/core/files/rebuild';
import { readWorkTree } from '../../../src/core/work-tree/read';
import { claudeLog } from '../../harness/claude-log-builder';
import { scratchFolder } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

const [FIRST, LAST, KEPT_BACK, PULLED] = ['host = shop', 'port = 8080', 'owner = Quillfeather', 'retries = many'];
const text = (lines) => `${lines.join('\n')}\n`;

/** What is known of a file after a pull. `before` was committed the day before the session, and `after` since. */
async function afterPull(log, { before, shown, after, onDisk = after }) {
  const cwd = scratchFolder('project');
  const write = (lines) => fs.writeFileSync(path.join(cwd, 'a.conf'), text(lines));
  for (const [lines, day] of [
    [before, 11],
    [after, 13],
  ]) {
    write(lines);
    const env = { ...process.env, GIT_COMMITTER_DATE: `2026-01-${day}T00:00:00Z` };
    for (const command of ['init', 'add .', '-c user.name=T -c user.email=t@example.invalid commit -m Save'])
      execFileSync('git', command.split(' '), { cwd, env, stdio: 'pipe' });
  }
  write(onDisk);
  const { events } = await log({ cwd }).user('Go').command('cat a.conf', text(shown)).command('git pull', '').read();
  const state = deriveState(events, cwd);
  const [file] = rebuildFiles(events, state.steps, await readWorkTree(state)).files;
  return file.fragments.flatMap(({ lines }) => lines.map((line) => line.text));
}

for (const log of [rollout, claudeLog])
  describe(`a file that git has rewritten, in a ${log.name}`, () => {
    const shown = [FIRST, LAST];

    it('gains the lines that git brought, and none that was in no commit', async () => {
      const after = [FIRST, PULLED, LAST];
      assert.deepEqual(await afterPull(log, { before: shown, shown, after, onDisk: [...after, KEPT_BACK] }), after);
    });

    it('gains nothing where lines were dropped from its read without a mark', async () => {
      const before = [FIRST, KEPT_BACK, LAST];
      assert.deepEqual(await afterPull(log, { before, shown, after: [...before, PULLED] }), shown);
    });
  });
