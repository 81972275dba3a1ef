import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import crossSpawn from 'cross-spawn';
import { strFromU8, unzipSync } from 'fflate';
import { listRestores } from '../../src/features/restore/records';
import { writeSampleSession } from '../../src/features/sample/sample-session';
import { repository } from '../harness/agent';
import { startBothAgents } from '../harness/both-agents';
import { awaitTools, trustHooks } from '../harness/connect';
import { scratchFolder } from '../harness/isolate';
import { call } from '../harness/messages-stand-in';
import { restoringAgent, restoringClaude } from '../harness/restoring-agent';

const ROOT = path.resolve(__dirname, '../..');

describe('the release', function () {
  this.timeout(900_000);
  let sample;
  before(async () => (sample = await writeSampleSession(scratchFolder('sample'), { tokens: 80_000 })));

  /** Packing draws pages, and recall loads the search engine: both need files that ship beside the code. */
  function assertWorks(program, ...firstArguments) {
    const packedin = (...args) => JSON.parse(run(scratchFolder(), program, ...firstArguments, ...args, '--json'));
    const pack = packedin('pack', sample.path);
    assert.ok(pack.pages.length > 0 && pack.pages.every((page) => fs.existsSync(page.path)));
    assert.match(packedin('recall', 'editing migrations', '--pack', pack.id)[0].text, /under migrations/);
  }

  /** Connects each agent, and then the copy that they run must restore without the installation. */
  async function assertRestores(installed, program, ...firstArguments) {
    const project = repository({ 'walrus.html': '<h1>Walrus</h1><p>It has two tusks.</p>' });
    const agents = await startBothAgents({ codex: { project } });
    const { codex, claude } = agents;
    try {
      const connect = (agent) => run(project, program, ...firstArguments, 'setup', '--agent', agent, '--json');
      assert.deepEqual(
        ['codex', 'claude'].map((agent) => JSON.parse(connect(agent)).state),
        ['untrusted', 'connected'],
      );
      fs.rmSync(installed, { recursive: true });
      const files = fs.readdirSync(path.join(codex.store, 'runtime'), { recursive: true, withFileTypes: true });
      const bytes = files.reduce((sum, { parentPath, name }) => sum + fs.statSync(path.join(parentPath, name)).size, 0);
      assert.ok(bytes < 30_000_000, `${bytes} bytes`);
      const launcher = path.join(codex.store, 'bin', 'packedin');
      assertWorks(launcher);
      assert.match(run(project, launcher, 'library', 'add', 'zoo', 'walrus.html'), /1 source, 1 passage/);
      for (const threadId of [await compactInCodex(codex), await compactInClaude(claude)]) {
        const outcomes = (await listRestores(threadId)).map(({ outcome, reason }) => reason ?? outcome);
        assert.deepEqual(outcomes, ['verified']);
      }
    } finally {
      await agents.stop();
    }
  }

  it('is one .vsix under 15 MB, with notices, whose command line works with no node_modules', async () => {
    const archive = fs.readFileSync(path.join(ROOT, 'packedin.vsix'));
    assert.ok(archive.length < 15_000_000, `${archive.length} bytes`);
    const files = unzipSync(archive);
    const notices = strFromU8(files['extension/dist/THIRD-PARTY-NOTICES.txt']);
    for (const name of [/^zod \d/m, /^preact \d/m, /^@vscode\/codicons \d/m, /libvips +\| LGPL/]) {
      assert.match(notices, name);
    }
    const folder = scratchFolder('vsix');
    for (const [name, content] of Object.entries(files)) {
      assert.doesNotMatch(name, /node_modules|\.ts$|\.map$/);
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), content);
    }
    await assertRestores(folder, process.execPath, path.join(folder, 'extension/dist/cli.js'));
  });

  it('installs from `npm pack`', async () => {
    const prefix = scratchFolder('global');
    run(ROOT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', prefix);
    run(prefix, 'npm', 'install', '--global', '--offline', '--prefix', prefix, ...fs.readdirSync(prefix));
    const modules = run(prefix, 'npm', 'root', '--global', '--prefix', prefix).trim();
    assert.match(fs.readFileSync(path.join(modules, 'packedin/README.md'), 'utf8'), /^# PackedIn/);
    await assertRestores(prefix, globalProgram(prefix));
  });

  it('installs from a git URL, where it has to build itself', async () => {
    const prefix = scratchFolder('global');
    const url = `git+${pathToFileURL(commitWorkTree())}`;
    run(prefix, 'npm', 'install', '--global', '--prefer-offline', '--prefix', prefix, url);
    await assertRestores(prefix, globalProgram(prefix));
  });
});

async function compactInCodex(codex) {
  await trustHooks(codex);
  codex.standIn.handle(restoringAgent());
  const thread = await awaitTools(await codex.startThread());
  const read = { tool: { name: 'exec_command', arguments: { cmd: 'cat walrus.html', login: false } } };
  await thread.turn('Read about the walrus.', [read, { ...read, usedTokens: 250_000 }, read]);
  return thread.id;
}

async function compactInClaude(claude) {
  claude.standIn.handle(restoringClaude());
  const session = claude.startSession();
  const read = call('Bash', { command: 'cat walrus.html' });
  await session.turn('Read about the walrus.', [read, { ...read, usedTokens: 990_000 }]);
  await session.close();
  return session.id;
}

function globalProgram(prefix) {
  return path.join(prefix, process.platform === 'win32' ? '' : 'bin', 'packedin');
}

/** A repository with the files as they are now, committed or not. */
function commitWorkTree() {
  const repository = scratchFolder('repository');
  const git = (...args) => execFileSync('git', ['--git-dir', path.join(repository, '.git'), ...args], { cwd: ROOT });
  run(repository, 'git', 'init');
  git('--work-tree', ROOT, 'add', '--all');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '--no-gpg-sign', '--message', 'Test');
  return repository;
}

function run(cwd, program, ...args) {
  const { status, stdout, stderr } = crossSpawn.sync(program, args, { cwd, encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  return stdout;
}
