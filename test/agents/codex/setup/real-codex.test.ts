// A connected Codex never works worse than a bare one.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { codexConnector } from '../../../../src/agents/codex/setup/connection';
import { DEFAULT_AGENT } from '../../../../src/agents/list';
import { checkConnection } from '../../../../src/features/doctor/agent-checks';
import { cliJson, runCli } from '../../../harness/cli';
import { CODEX_PROGRAMS, startCodex } from '../../../harness/codex';
import { connectAndTrust, trustHooks } from '../../../harness/connect';
import { scratchFolder } from '../../../harness/isolate';

const TOO_OLD = path.resolve(__dirname, '../../../../node_modules/codex-too-old/bin/codex.js');
/** Codex counts a hook as failed if it ends before its input is written, so this one reads it. */
const OWN_COMMAND = 'cat >/dev/null';
const OWN_HOOK = { hooks: [{ type: 'command', command: OWN_COMMAND }] };
const OWN_TABLES = `\n# Mine\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "${OWN_COMMAND}"\n`;

describe('Connect and the real Codex', () => {
  let codex, config, hooks;
  async function start(options = {}) {
    codex = await startCodex(options);
    [config, hooks] = ['config.toml', 'hooks.json'].map((name) => path.join(codex.home, name));
  }
  afterEach(() => codex.stop());
  const read = (file) => fs.readFileSync(file, 'utf8');
  const starts = (program) => spawnSync(process.execPath, [program, 'features', 'list']).status === 0;

  async function listed() {
    const server = await codex.connect();
    const [listing] = (await server.request('hooks/list', { cwds: [codex.project] })).data;
    await server.close();
    return [...listing.errors, ...listing.warnings, ...listing.hooks.map(({ trustStatus }) => trustStatus)];
  }

  /** A home folder in which Codex's editor extension has that copy, with `onPath` as the Codex in use. */
  function machineWith(onPath, inExtension) {
    const [home, bin] = [scratchFolder('home'), scratchFolder('bin')];
    const system = `${process.platform === 'darwin' ? 'macos' : 'linux'}-${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}`;
    const folder = path.join(home, '.vscode/extensions/openai.chatgpt-1.0.0/bin', system);
    fs.mkdirSync(folder, { recursive: true });
    fs.symlinkSync(inExtension, path.join(folder, 'codex'));
    fs.symlinkSync(onPath, path.join(bin, 'codex'));
    return { env: { HOME: home, PACKEDIN_CODEX: '', PATH: `${bin}${path.delimiter}${process.env.PATH}` } };
  }

  it('writes the table for code mode only for a Codex that needs it, and renews a connection that has it', async () => {
    await start({ version: 'old' });
    await connectAndTrust(codex);
    assert.equal(starts(TOO_OLD), false);
    process.env.PACKEDIN_CODEX = CODEX_PROGRAMS.new;
    assert.equal((await codexConnector.read()).state, 'connected');
    assert.match((await checkConnection(DEFAULT_AGENT)).summary, /out of date/);
    assert.equal((await cliJson(['setup'])).state, 'connected');
    assert.equal(starts(TOO_OLD), true);
    assert.equal((await checkConnection(DEFAULT_AGENT)).status, 'ok');
  });

  it('leaves that table out where it would stop another copy of Codex', async () => {
    await start({ version: 'old' });
    assert.equal((await cliJson(['setup'], machineWith(CODEX_PROGRAMS.old, TOO_OLD))).state, 'untrusted');
    assert.equal(starts(TOO_OLD), true);
  });

  it('refuses a Codex that is too old, and still disconnects it', async () => {
    await start({ version: 'old' });
    const bare = read(config);
    await cliJson(['setup']);
    const connected = read(config);
    process.env.PACKEDIN_CODEX = TOO_OLD;
    const { status, stderr } = await runCli(['setup']);
    assert.deepEqual([status, read(config)], [1, connected]);
    assert.match(stderr, /is Codex 0\.139\.0, and PackedIn connects only to[^]*setup --remove/);
    await cliJson(['setup', '--remove']);
    assert.deepEqual([read(config), starts(TOO_OLD)], [bare, true]);
  });

  it('undoes a change after which Codex does not start', async () => {
    await start();
    const bare = read(config);
    // The real 0.139 under the number of a release that takes the table.
    const program = path.join(scratchFolder(), 'codex');
    const script = `[ "$1" = --version ] && echo codex-cli 0.145.0 || exec '${process.execPath}' '${TOO_OLD}' "$@"`;
    fs.writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const plan = await codexConnector.plan({ remove: false, program });
    await assert.rejects(plan.apply(), /0\.145\.0 .* would not start after the change: .*config\.toml/);
    assert.deepEqual([read(config), fs.existsSync(hooks)], [bare, false]);
  });

  for (const version of ['new', 'old']) {
    it(`${version}: puts its hooks beside the user's in config.toml, where they run and raise no warning`, async () => {
      await start({ version });
      fs.appendFileSync(config, OWN_TABLES);
      await connectAndTrust(codex);
      assert.deepEqual([await listed(), fs.existsSync(hooks)], [Array(6).fill('trusted'), false]);
      const { state, sinceMs } = await codexConnector.read();
      assert.deepEqual([state, sinceMs > 0], ['connected', true]);
      const thread = await codex.startThread();
      const runs = [];
      thread.server.listen((method, { run }) => method === 'hook/completed' && runs.push(run.status));
      await thread.turn('Hello.');
      assert.deepEqual(runs, Array(4).fill('completed'));
      await cliJson(['setup', '--remove']);
      assert.deepEqual([await listed(), read(config).match(/trusted_hash/g).length], [['trusted'], 1]);
      assert.ok(read(config).includes(OWN_TABLES));
    });
  }

  it('moves its hooks to config.toml when the user has come to keep some there, and needs no new trust', async () => {
    await start();
    await cliJson(['setup']);
    fs.appendFileSync(config, OWN_TABLES);
    await trustHooks(codex);
    assert.match((await listed())[0], /loading hooks from both/);
    const { state, isOutOfDate } = await codexConnector.read();
    assert.deepEqual([state, isOutOfDate], ['connected', true]);
    assert.equal((await cliJson(['setup'])).state, 'connected');
    assert.deepEqual([await listed(), fs.existsSync(hooks)], [Array(6).fill('trusted'), false]);
  });

  it("takes its trust records with it, the plugin's too", async () => {
    await start({ plugin: true });
    await connectAndTrust(codex);
    await cliJson(['setup', '--remove']);
    assert.doesNotMatch(read(config), /hooks|trusted_hash|packedin@|mcp_servers/);
  });

  it("keeps a later hook of the user's trusted when it disconnects, in a linked hooks.json", async () => {
    await start();
    const target = path.join(scratchFolder(), 'dotfile.json');
    fs.writeFileSync(target, '{}');
    fs.symlinkSync(target, hooks);
    await cliJson(['setup']);
    const content = JSON.parse(read(hooks));
    content.hooks.Stop.push(OWN_HOOK);
    fs.writeFileSync(hooks, JSON.stringify(content));
    await trustHooks(codex);
    assert.equal((await codexConnector.read()).state, 'connected');
    await cliJson(['setup', '--remove']);
    assert.deepEqual([await listed(), JSON.parse(read(hooks))], [['trusted'], { hooks: { Stop: [OWN_HOOK] } }]);
  });
});
