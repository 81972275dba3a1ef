import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { claudeConnector } from '../../../../src/agents/claude/setup/connection';
import { marketplacePath } from '../../../../src/agents/claude/setup/plugin';
import { planSettings } from '../../../../src/agents/claude/setup/settings';
import { readRestoring } from '../../../../src/features/watch/outlook';
import { startClaude } from '../../../harness/claude';
import { scratchFolder, useFreshHomes } from '../../../harness/isolate';
import { runCli } from '../../../harness/cli';

const CONNECT = ['setup', '--agent', 'claude'];

describe('connecting to Claude Code', () => {
  let claude;
  afterEach(() => claude.stop());

  /** Nothing of this process's environment reaches Claude Code. */
  async function packedin(args, env = {}) {
    const nothing = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
    const { status, stdout, stderr } = await runCli(args, {
      env: { ...nothing, ...claude.env, PACKEDIN_CODEX: 'none', ...env },
    });
    return { status, stdout, text: stdout + stderr };
  }
  async function succeeds(args, env = {}) {
    const { status, text } = await packedin(args, env);
    assert.equal(status, 0, text);
    return text;
  }
  const settingsFile = () => path.join(claude.home, 'settings.json');
  const settingsText = () => fs.readFileSync(settingsFile(), 'utf8');
  const editSettings = (more) =>
    fs.writeFileSync(settingsFile(), JSON.stringify({ ...JSON.parse(settingsText()), ...more }));
  const hasRuntime = () => fs.existsSync(path.join(claude.store, 'runtime'));

  /** What Claude Code says that it has loaded, in a session of one turn. */
  async function loaded() {
    const session = claude.startSession();
    await session.turn('Hello.');
    await session.close();
    return session.printed.find(({ subtype }) => subtype === 'init');
  }

  /** A script that acts as `lines` say, and otherwise as the real program. */
  function wrapped(lines) {
    const file = path.join(scratchFolder(), 'claude');
    fs.writeFileSync(file, `#!/bin/sh\n${lines}\nexec '${claude.program}' "$@"\n`, { mode: 0o755 });
    return { PACKEDIN_CLAUDE: file };
  }

  for (const version of ['new', 'old']) {
    it(`installs the plugin in the ${version} version, follows an update, and takes all of it out again`, async () => {
      claude = await startClaude({ version });
      const mark = path.join(claude.project, 'mark');
      const stop = JSON.stringify([{ hooks: [{ type: 'command', command: `touch ${mark}` }] }]);
      const own = `\uFEFF{\r\n\t"permissions": {"allow": ["Read"]},\r\n\t"hooks": {"Stop": ${stop}}\r\n}\r\n`;
      fs.writeFileSync(settingsFile(), own);
      const shown = await succeeds([...CONNECT, '--dry-run']);
      assert.match(shown, /claude plugin install packedin@packedin[^]*^\+\s+"packedin@packedin": true/m);
      assert.deepEqual([settingsText(), fs.readdirSync(claude.store)], [own, []]);

      const { after } = await planSettings({ remove: false });
      assert.match(await succeeds(CONNECT), /plugin is installed[^]*need a restart/);
      assert.equal(settingsText(), after);
      assert.match(await succeeds(CONNECT), /^There is nothing to change/);
      const { claude: ours, codex } = await readRestoring();
      assert.deepEqual([ours.state, codex.state], ['on', 'unconnected']);
      const doctor = await succeeds(['doctor']);
      assert.match(doctor, /^ok +Claude Code .*\nok +Version +2\.1\.\d+\.\nok +Sign-in .*API key.*\nok +Connection/);
      assert.doesNotMatch(doctor, /codex/i);
      assert.deepEqual(claude.standIn.requests, []);
      assert.ok((await loaded()).plugins.some(({ name }) => name === 'packedin'));
      assert.ok(fs.existsSync(mark), "the user's own hook still runs");

      const servers = marketplacePath('packedin', '.mcp.json');
      const serversNow = async () => (await loaded()).mcp_servers.map(({ name }) => name);
      fs.writeFileSync(servers, '{"mcpServers": {}}');
      assert.deepEqual(await serversNow(), []);
      assert.equal((await claudeConnector.read()).isOutOfDate, true);
      const record = path.join(claude.store, 'runtime.json');
      fs.writeFileSync(record, fs.readFileSync(record, 'utf8').replace(/"version": ?"[\d.]+"/, '"version": "0.0.1"'));
      await succeeds(['sessions']);
      assert.deepEqual(await serversNow(), ['plugin:packedin:packedin']);

      fs.writeFileSync(settingsFile(), after);
      assert.match(await succeeds([...CONNECT, '--remove']), /disconnected from Claude Code/);
      assert.equal(settingsText(), own);
      assert.deepEqual(await serversNow(), []);
      const left = fs.readdirSync(path.join(claude.home, 'plugins'), { recursive: true, withFileTypes: true });
      const namesUs = (entry) =>
        /packedin/.test(entry.name + (entry.isFile() ? fs.readFileSync(path.join(entry.parentPath, entry.name)) : ''));
      assert.deepEqual(left.filter(namesUs), []);
      assert.deepEqual([hasRuntime(), fs.existsSync(marketplacePath())], [false, false]);
    });
  }

  it('keeps the copy of PackedIn until the last agent is disconnected', async () => {
    claude = await startClaude();
    await succeeds(CONNECT);
    await succeeds(['setup', '--restore', 'lean']);
    assert.deepEqual(fs.readdirSync(claude.env.CODEX_HOME), [], 'a size connects no other agent');
    await succeeds(['setup']);
    assert.match(await succeeds(['setup', '--remove']), /stays, since another[^]*Claude Code is still connected/);
    assert.equal((await claudeConnector.read()).state, 'connected');
    await succeeds(['setup', '--agent', 'codex']);
    await succeeds([...CONNECT, '--remove'], { PACKEDIN_CLAUDE: 'none' });
    assert.deepEqual([hasRuntime(), settingsText()], [true, '{}']);
    await succeeds(['setup', '--remove']);
    assert.equal(hasRuntime(), false);
  });

  it('says what keeps the plugin from working, and mends what is its own', async () => {
    claude = await startClaude();
    await succeeds(CONNECT);
    const sound = settingsText();
    for (const [edit, words] of [
      [{ disableAllHooks: true }, /all hooks off.*Remove "disableAllHooks"/],
      [{ permissions: { deny: ['mcp__plugin_packedin_packedin'] } }, /denies.*Remove "mcp__plugin_packedin_packedin"/],
      [{ permissions: { deny: ['Bash', 'mcp__*'] } }, /Remove "mcp__\*"/],
      [{ enabledPlugins: { 'packedin@packedin': false } }, /switched off.*setup --agent claude/],
    ]) {
      fs.writeFileSync(settingsFile(), sound);
      editSettings(edit);
      const { state, summary, remedy } = await claudeConnector.read();
      assert.match(`${state} ${summary} ${remedy}`, new RegExp(`^incomplete .*${words.source}`));
    }
    const moved = { PACKEDIN_HOME: scratchFolder('a new store') };
    assert.match(await succeeds(CONNECT, moved), /plugin is installed/);
    assert.match(await succeeds(['doctor'], moved), /^ok +Connection/m);
    assert.match(
      (await packedin(['doctor'], { ...moved, ANTHROPIC_API_KEY: undefined })).text,
      /^problem +Sign-in .*not signed in/m,
    );
  });

  it('refuses an old version, another program and broken settings, and undoes a change that fails', async () => {
    claude = await startClaude({ settings: { model: 'opus' } });
    const own = settingsText();
    for (const [lines, words] of [
      ['echo "2.0.76 (Claude Code)"; exit', /is Claude Code 2\.0\.76.*claude update/],
      ['exit', /which PACKEDIN_CLAUDE names, does not answer --version/],
      ['[ "$2" = install ] && { echo Blocked by policy. >&2; exit 1; }', /failed: Blocked by policy.*was undone/],
      ['[ "$2" = list ] && { echo []; exit; }', /would not load the plugin.*was undone/],
    ]) {
      const { status, text } = await packedin(CONNECT, wrapped(lines));
      assert.match(text, words);
      assert.deepEqual([status, settingsText(), fs.readdirSync(claude.store)], [1, own, []]);
      assert.deepEqual((await claudeConnector.plan({ remove: true })).commands, []);
    }
    fs.writeFileSync(settingsFile(), '{"model": }');
    assert.match((await packedin(CONNECT)).text, /settings\.json is broken: line 1/);
  });
});

describe("PackedIn's entries in Claude Code's settings", () => {
  it('come and go without a trace beside those of other plugins', async () => {
    const file = path.join(useFreshHomes().claudeHome, 'settings.json');
    const own = '{\n    "enabledPlugins": {\n        "other@market": true\n    },\n    "model": "opus"\n}';
    fs.writeFileSync(file, own);
    const { after } = await planSettings({ remove: false });
    assert.deepEqual(JSON.parse(after).enabledPlugins, { 'other@market': true, 'packedin@packedin': true });
    fs.writeFileSync(file, after);
    assert.equal((await planSettings({ remove: true })).after, own);
  });
});
