import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { version } from '../../../../package.json';
import { codexConnector } from '../../../../src/agents/codex/setup/connection';
import { chooseEngines } from '../../../../src/agents/shared/setup/engines';
import { readConnection } from '../../../../src/agents/codex/setup/inspect';
import { installLauncher, launcherPath, refreshLauncher } from '../../../../src/agents/shared/setup/launcher';
import { DEFAULT_AGENT } from '../../../../src/agents/list';
import { checkConnection } from '../../../../src/features/doctor/agent-checks';
import { writeChanges } from '../../../../src/agents/shared/setup/config-file';
import { restoreMachine } from '../../../released/machine';
import { CLI, cliJson, runCli } from '../../../harness/cli';
import { startCodex } from '../../../harness/codex';
import { trustHooks } from '../../../harness/connect';
import { scratchFolder, useFreshHomes } from '../../../harness/isolate';
import { repository } from '../../../harness/agent';

const planSetup = codexConnector.plan;

describe('packedin setup', () => {
  let homes, config, hooks;
  beforeEach(() => {
    homes = useFreshHomes();
    [config, hooks] = ['config.toml', 'hooks.json'].map((name) => path.join(homes.codexHome, name));
    // Cases that start no Codex are about the files alone.
    process.env.PACKEDIN_CODEX = path.join(homes.store, 'no-codex');
  });
  afterEach(() => delete process.env.PACKEDIN_CODEX);
  const read = (file) => fs.readFileSync(file, 'utf8');

  it('shows the change without the other settings, and writes nothing in a dry run', async () => {
    fs.writeFileSync(config, 'private = "my own business"\n');
    const { stdout } = await runCli(['setup', '--dry-run']);
    assert.match(stdout, /^\+\[mcp_servers\.packedin\]$[^]*^\+ +"PreCompact"/m);
    assert.doesNotMatch(stdout, /my own business/);
    assert.deepEqual([fs.readdirSync(homes.codexHome), fs.readdirSync(homes.store)], [['config.toml'], []]);
  });

  it('writes through a link, keeps the mode, explains trust, runs twice and is undone', async () => {
    const target = path.join(scratchFolder(), 'dotfile.toml');
    fs.writeFileSync(target, '# Mine\n', { mode: 0o640 });
    fs.symlinkSync(target, config);
    assert.match((await runCli(['setup'])).stdout, /skips new hooks until you trust them/);
    assert.doesNotMatch(read(config), /trusted_hash/);
    assert.deepEqual(await cliJson(['setup']), { applied: true, state: 'untrusted', changes: [] });
    assert.equal((await cliJson(['setup', '--remove'])).state, 'disconnected');
    assert.deepEqual([read(target), fs.statSync(target).mode & 0o777], ['# Mine\n', 0o640]);
    assert.deepEqual([fs.lstatSync(config).isSymbolicLink(), fs.existsSync(hooks)], [true, false]);
  });

  it('leaves a linked hooks.json as JSON that Codex can read', async () => {
    const target = path.join(scratchFolder(), 'hooks.json');
    fs.writeFileSync(target, '{ "hooks": {} }');
    fs.symlinkSync(target, hooks);
    for (const remove of [false, true]) await (await planSetup({ remove })).apply();
    assert.deepEqual([fs.lstatSync(hooks).isSymbolicLink(), JSON.parse(read(target))], [true, { hooks: {} }]);
  });

  it('takes back the first change if the second cannot be made', async () => {
    fs.writeFileSync(config, '# Mine\n');
    const { changes } = await planSetup({ remove: false });
    fs.mkdirSync(hooks);
    await assert.rejects(writeChanges(changes), /hooks\.json could not be written, so nothing was changed/);
    assert.equal(read(config), '# Mine\n');
  });

  it('changes neither file where one is a link into a read-only folder', function () {
    // A mount binds root too, which permissions do not.
    if (spawnSync('unshare', ['-rm', 'true']).status !== 0) this.skip();
    const folder = scratchFolder('dotfiles');
    fs.writeFileSync(path.join(folder, 'hooks.json'), '{}');
    fs.symlinkSync(path.join(folder, 'hooks.json'), hooks);
    const script = 'mount --bind -o ro "$0" "$0" && exec "$1" "$2" setup';
    const { stderr } = spawnSync('unshare', ['-rm', 'sh', '-c', script, folder, process.execPath, CLI], {
      encoding: 'utf8',
    });
    assert.match(stderr, /hooks\.json leads to .* which is read-only/);
    assert.deepEqual([fs.existsSync(config), read(hooks)], [false, '{}']);
  });

  it('finds a connection of the first release out of date, and renews it without touching the hooks', async () => {
    const { codexHome } = restoreMachine('0.1.0');
    const trustedHooks = read(path.join(codexHome, 'hooks.json'));
    await installLauncher();
    const codex = await startCodex();
    try {
      const released = { CODEX_HOME: codexHome, PACKEDIN_HOME: path.join(codexHome, '../store') };
      const file = path.join(codexHome, 'config.toml');
      fs.writeFileSync(file, `${read(path.join(codex.home, 'config.toml'))}\n${read(file)}`);
      Object.assign(process.env, Object.assign(codex.env, released));
      await trustHooks(codex);
      const { state, isOutOfDate } = await readConnection();
      assert.deepEqual([state, isOutOfDate], ['connected', true]);
      assert.match((await checkConnection(DEFAULT_AGENT)).remedy, /Connect.*renews it/);
      const plan = await planSetup({ remove: false });
      assert.match((await plan.apply()).remedy, /^Sessions that are running need a restart/);
      assert.equal(read(path.join(codexHome, 'hooks.json')), trustedHooks);
      assert.match((await checkConnection(DEFAULT_AGENT)).summary, /trusted\. Restores are balanced/);
    } finally {
      await codex.stop();
    }
  });

  const broken = [
    ['config.toml', 'a = 1\nkey = "sesame\n', /config\.toml is broken: line 2/],
    ['config.toml', Buffer.from('\uFEFFa = 1', 'utf16le'), /not UTF-8/],
    ['hooks.json', '{\n// mine\n"hooks": {}}', /hooks\.json is broken: line 2/],
    ['hooks.json', '{"hooks": {"Stop": {}}}', /"Stop" is not a list/],
  ] as const;
  for (const [name, content, message] of broken) {
    it(`leaves both files alone and says ${message.source}`, async () => {
      fs.writeFileSync(path.join(homes.codexHome, name), content);
      const { status, stderr } = await runCli(['setup']);
      assert.equal(status, 1);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /sesame/);
      assert.deepEqual(fs.readdirSync(homes.codexHome), [name]);
      assert.deepEqual(fs.readFileSync(path.join(homes.codexHome, name)), Buffer.from(content));
      assert.equal((await readConnection()).state, 'broken');
    });
  }

  it("with --projects, writes to each repository's AGENTS.md and not to Codex's files", async () => {
    const folder = scratchFolder('projects');
    fs.renameSync(repository({ 'a.ts': '' }), path.join(folder, 'app'));
    const actions = async (...flags) =>
      (await cliJson(['setup', '--projects', folder, ...flags])).map((it) => it.action);
    assert.deepEqual([await actions('--dry-run'), await actions()], [['created'], ['created']]);
    assert.match(read(path.join(folder, 'app/AGENTS.md')), /PackedIn/);
    assert.deepEqual([await actions('--remove'), fs.readdirSync(homes.codexHome)], [['removed'], []]);
  });

  it('does not overwrite an edit made after the change was shown', async () => {
    const plan = await planSetup({ remove: false });
    fs.writeFileSync(hooks, '{}');
    await assert.rejects(plan.apply(), /was edited after/);
    assert.deepEqual([read(hooks), fs.existsSync(config)], ['{}', false]);
  });

  it('deletes the copy of PackedIn with the last connection, and says what stays', async () => {
    const runtime = path.join(homes.store, 'runtime');
    const otherHome = { env: { CODEX_HOME: scratchFolder('other') } };
    await cliJson(['setup']);
    await cliJson(['setup'], otherHome);
    assert.match((await runCli(['setup', '--remove'], otherHome)).stdout, /runtime stays, since another connection/);
    await (await planSetup({ remove: true })).apply({ keepRuntime: true });
    assert.ok(fs.existsSync(runtime));
    assert.match((await runCli(['setup', '--remove'])).stdout, /bin.packedin stays[^]*memory stay in/);
    await refreshLauncher();
    assert.ok(!fs.existsSync(runtime));
    const { status, stdout } = spawnSync(launcherPath(), ['hook'], { input: '{}', encoding: 'utf8' });
    assert.deepEqual([status, stdout], [0, '']);
  });

  it('prefers a real Node to the editor on Windows, and takes none from a relative folder', async () => {
    const folder = scratchFolder('node');
    fs.symlinkSync(process.execPath, path.join(folder, 'node.exe'));
    const [editor, node, earlier] = ['C:\\Code\\Code.exe', fs.realpathSync(process.execPath), 'C:\\nodejs\\node.exe'];
    const choose = (PATH, known = [], platform = 'win32') =>
      chooseEngines(known, { platform, execPath: editor, env: { PATH } });
    assert.deepEqual(await choose(['/nowhere', folder].join(path.delimiter)), [node, editor]);
    assert.deepEqual(await choose(path.relative('.', folder)), [editor]);
    assert.deepEqual(await choose('', [editor, earlier]), [earlier, editor]);
    assert.deepEqual(await choose(folder, [earlier], 'linux'), [editor, earlier]);
  });

  it('keeps working with no node on PATH after its folder is gone, and follows an update', async () => {
    process.env.PACKEDIN_HOME = path.join(homes.store, "it's my $HOME");
    const install = (ending) => {
      const folder = scratchFolder('extension');
      for (const part of ['dist', 'media', 'package.json']) {
        fs.cpSync(path.join(CLI, '../..', part), path.join(folder, part), { recursive: true });
      }
      for (const program of ['cli.js', 'hook.js']) fs.appendFileSync(path.join(folder, 'dist', program), ending);
      assert.equal(spawnSync(process.execPath, [path.join(folder, 'dist/cli.js'), 'setup']).status, 0);
      fs.rmSync(folder, { recursive: true });
      return read(config) + read(hooks);
    };
    const bare = { env: { PATH: scratchFolder('empty') }, encoding: 'utf8' } as const;
    const registered = install('');
    const { command } = parse(read(config)).mcp_servers.packedin;
    assert.equal(spawnSync(command, ['--version'], bare).stdout, `${version}\n`);
    assert.equal(install('console.error("updated");'), registered);
    const hook = JSON.parse(read(hooks)).hooks.Stop[0].hooks[0].command;
    assert.match(spawnSync('/bin/sh', ['-c', hook], bare).stderr, /updated/);
  });

  for (const codexVersion of ['new', 'old']) {
    it(`is accepted by the ${codexVersion} Codex, which holds the hooks untrusted until the user agrees`, async () => {
      const codex = await startCodex({ version: codexVersion });
      try {
        await cliJson(['setup']);
        const [listed] = (await (await codex.connect()).request('hooks/list', { cwds: [codex.project] })).data;
        assert.deepEqual([listed.errors, listed.warnings], [[], []]);
        assert.deepEqual(
          listed.hooks.map((hook) => hook.trustStatus),
          Array(5).fill('untrusted'),
        );
        assert.equal((await readConnection()).state, 'untrusted');
        await trustHooks(codex);
        assert.equal((await readConnection()).state, 'connected');
        const file = path.join(codex.home, 'hooks.json');
        fs.writeFileSync(file, read(file).replace('"timeout":30', '"timeout":31'));
        assert.match((await checkConnection(DEFAULT_AGENT)).summary, /skips 1 hook.*edited since it was trusted/);
        fs.rmSync(path.join(codex.store, 'runtime'), { recursive: true });
        assert.equal((await readConnection()).state, 'incomplete');
      } finally {
        await codex.stop();
      }
    });
  }
});
