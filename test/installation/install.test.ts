import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import crossSpawn from 'cross-spawn';
import { strFromU8, unzipSync } from 'fflate';
import { writeSampleSession } from '../../src/features/sample/sample-session';
import { startClaude } from '../harness/claude';
import { CODEX_PROGRAMS } from '../harness/codex';
import { scratchFolder } from '../harness/isolate';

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

  /** Connects each agent, and then the copy that they run must work without the installation. */
  async function assertConnects(installed, program, ...firstArguments) {
    const claude = await startClaude();
    try {
      const env = { ...claude.env, PACKEDIN_CODEX: CODEX_PROGRAMS.new };
      const connect = (agent) =>
        crossSpawn.sync(program, [...firstArguments, 'setup', '--agent', agent, '--json'], { env });
      assert.deepEqual(
        ['codex', 'claude'].map((agent) => JSON.parse(connect(agent).stdout).state),
        ['untrusted', 'connected'],
      );
      fs.rmSync(installed, { recursive: true });
      const files = fs.readdirSync(path.join(claude.store, 'runtime'), { recursive: true, withFileTypes: true });
      const bytes = files.reduce((sum, { parentPath, name }) => sum + fs.statSync(path.join(parentPath, name)).size, 0);
      assert.ok(bytes < 30_000_000, `${bytes} bytes`);
      const launcher = path.join(claude.store, 'bin', 'packedin');
      assertWorks(launcher);
      fs.writeFileSync(path.join(claude.project, 'walrus.html'), '<h1>Walrus</h1><p>It has two tusks.</p>');
      assert.match(run(claude.project, launcher, 'library', 'add', 'zoo', 'walrus.html'), /1 source, 1 passage/);
      const session = claude.startSession();
      await session.turn('Hello.');
      const { mcp_servers: servers } = session.printed.find(({ subtype }) => subtype === 'init');
      assert.deepEqual(
        servers.map(({ name, status }) => `${name} ${status}`),
        ['plugin:packedin:packedin connected'],
      );
    } finally {
      await claude.stop();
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
    await assertConnects(folder, process.execPath, path.join(folder, 'extension/dist/cli.js'));
  });

  it('installs from `npm pack`', async () => {
    const prefix = scratchFolder('global');
    run(ROOT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', prefix);
    run(prefix, 'npm', 'install', '--global', '--offline', '--prefix', prefix, ...fs.readdirSync(prefix));
    const modules = run(prefix, 'npm', 'root', '--global', '--prefix', prefix).trim();
    assert.match(fs.readFileSync(path.join(modules, 'packedin/README.md'), 'utf8'), /^# PackedIn/);
    await assertConnects(prefix, globalProgram(prefix));
  });

  it('installs from a git URL, where it has to build itself', () => {
    const prefix = scratchFolder('global');
    const url = `git+${pathToFileURL(commitWorkTree())}`;
    run(prefix, 'npm', 'install', '--global', '--prefer-offline', '--prefix', prefix, url);
    assertWorks(globalProgram(prefix));
  });
});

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
