import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { changesToConnect } from '../../../../src/agents/codex/setup/changes';
import { writeChanges } from '../../../../src/agents/shared/setup/config-file';
import { AppServer } from '../../../../src/agents/codex/app-server/client';
import { locateCodex } from '../../../../src/agents/codex/locate';
import { readConnection } from '../../../../src/agents/codex/setup/inspect';
import { addEntry, isOn, removeEntry } from '../../../../src/agents/codex/setup/plugin';
import { TomlFile } from '../../../../src/agents/shared/setup/toml-file';
import { DEFAULT_AGENT } from '../../../../src/agents/list';
import { checkConnection } from '../../../../src/features/doctor/agent-checks';
import { answeringInTime } from '../../../../src/front/mcp/hook-tool';
import { startServer } from '../../../harness/agent';
import { cliJson } from '../../../harness/cli';
import { CODEX_PROGRAMS, startCodex } from '../../../harness/codex';
import { connectAndTrust, trustHooks } from '../../../harness/connect';
import { useFreshHomes } from '../../../harness/isolate';

const OWN_HOOKS = JSON.stringify({ hooks: { PostToolUse: [{ hooks: [{ type: 'command', command: 'true' }] }] } });
const run = (cmd) => ({ tool: { name: 'exec_command', arguments: { cmd, login: false } } });

const [withEntry, withoutEntry] = [addEntry, removeEntry].map((edit) => (name, text) => {
  const file = new TomlFile(name, text);
  edit(file);
  return file.text;
});

async function listHooks(codex, version) {
  const server = await AppServer.start(await locateCodex(CODEX_PROGRAMS[version]));
  const { data } = await server.request('hooks/list', { cwds: [codex.project] }).finally(() => server.close());
  assert.deepEqual([data[0].errors, data[0].warnings], [[], []]);
  return data[0].hooks;
}

describe("the plugin's entry in config.toml", () => {
  it("is added once beside the user's plugins, and removed to the byte", () => {
    const text = '# Mine\r\n[plugins."other@market"]\r\nenabled = true\r\n';
    const added = withEntry('f', text);
    assert.deepEqual([isOn(parse(added)), withEntry('f', added), withoutEntry('f', added)], [true, added, text]);
  });

  it('is added to and removed from an inline list', () => {
    const text = 'plugins = { "other@market" = { enabled = true } }\n';
    const added = withEntry('f', text);
    assert.deepEqual([isOn(parse(added)), withoutEntry('f', added)], [true, text]);
  });

  for (const text of ['[features]\nplugins = false\n', '[plugins."packedin@packedin"]\nenabled = false\n']) {
    it(`is not turned on in ${JSON.stringify(text)}`, () => {
      assert.deepEqual([withEntry('f', text), isOn(parse(text))], [text, false]);
    });
  }
});

describe('Connect with the plugin', () => {
  let homes;
  beforeEach(() => {
    homes = useFreshHomes();
    // These cases are about the files alone.
    process.env.PACKEDIN_CODEX = path.join(homes.store, 'no-codex');
  });
  afterEach(() => delete process.env.PACKEDIN_CODEX);
  const inHome = (...parts) => path.join(homes.codexHome, ...parts);
  const eventsInFile = () => Object.keys(JSON.parse(fs.readFileSync(inHome('hooks.json'), 'utf8')).hooks);
  const addToConfig = (text) => fs.appendFileSync(inHome('config.toml'), text);

  it('moves the hook after tool calls out of hooks.json, and back where plugins are switched off', async () => {
    await cliJson(['setup']);
    addToConfig('\n[plugins."packedin@packedin"]\nenabled = true\n');
    assert.equal((await readConnection()).isOutOfDate, true);
    assert.equal((await cliJson(['setup'])).state, 'untrusted');
    assert.deepEqual(eventsInFile(), ['PreCompact', 'SessionStart', 'UserPromptSubmit', 'Stop']);
    assert.deepEqual((await cliJson(['setup'])).changes, []);

    addToConfig('\n[features]\nplugins = false\n');
    assert.equal((await readConnection()).state, 'incomplete');
    await cliJson(['setup']);
    assert.ok(eventsInFile().includes('PostToolUse'));
    assert.deepEqual(fs.readdirSync(inHome('plugins/cache')), []);
  });

  it('is taken out where any Codex that shares the home would skip its hook', async () => {
    addToConfig(withEntry('f', ''));
    await cliJson(['setup']);
    const changesFor = (...versions) => changesToConnect(versions.map((version) => ({ version })));
    assert.deepEqual([await changesFor('0.147.0'), await changesFor('0.149.1')], [[], []]);
    await writeChanges(await changesFor('0.177.3', '0.148.0'));
    assert.ok(eventsInFile().includes('PostToolUse'));
    assert.doesNotMatch(fs.readFileSync(inHome('config.toml'), 'utf8'), /plugins/);
  });

  it('notices that its files are gone, and leaves nothing behind when it is removed', async () => {
    addToConfig(withEntry('f', ''));
    await cliJson(['setup']);
    fs.rmSync(inHome('plugins'), { recursive: true });
    assert.equal((await readConnection()).state, 'incomplete');
    assert.equal((await cliJson(['setup'])).changes.length, 2);
    await cliJson(['setup', '--remove']);
    assert.deepEqual(fs.readdirSync(homes.codexHome, { recursive: true }), ['plugins', 'plugins/cache']);
  });

  it('logs a hook that fails in the server, and gives Codex an empty reply', async () => {
    addToConfig(withEntry('f', ''));
    await cliJson(['setup']);
    const server = await startServer();
    const input = { hook_event_name: 'PostToolUse', transcript_path: inHome('gone.jsonl') };
    assert.equal(await server.text('thread', 'hook', input).finally(server.close), '');
    assert.match(fs.readFileSync(path.join(homes.store, 'logs/hook.log'), 'utf8'), /gone\.jsonl does not exist/);
  });
});

describe('a hook in the server that runs out of time', () => {
  it("gives its answer to that thread's next call, once", async () => {
    let finish;
    const answers = [new Promise((resolve) => (finish = resolve)), 'For the neighbour.', 'Fresh.'];
    const answer = answeringInTime(async () => answers.shift(), 1);
    await assert.rejects(answer({ transcriptPath: 'slow' }), /gave up/);
    finish('The notice.');
    const replies = [];
    for (const transcriptPath of ['neighbour', 'slow', 'slow']) replies.push(await answer({ transcriptPath }));
    assert.deepEqual(replies, ['For the neighbour.', 'The notice.', 'Fresh.']);
  });
});

describe('a connection from before the plugin, in the real Codex', () => {
  for (const version of ['new', 'old']) {
    it(`${version}: needs trust in the plugin alone, and a later hook of the user's stays trusted`, async () => {
      const codex = await startCodex({ version, plugin: true });
      const config = path.join(codex.home, 'config.toml');
      const editConfig = (edit) => fs.writeFileSync(config, edit(config, fs.readFileSync(config, 'utf8')));
      try {
        editConfig(withoutEntry);
        await cliJson(['setup']);
        const file = path.join(codex.home, 'hooks.json');
        const { hooks } = JSON.parse(fs.readFileSync(file, 'utf8'));
        hooks.PostToolUse.push(...JSON.parse(OWN_HOOKS).hooks.PostToolUse);
        fs.writeFileSync(file, JSON.stringify({ hooks }));
        await trustHooks(codex);
        editConfig(withEntry);
        await cliJson(['setup']);
        const listed = await listHooks(codex, version);
        const statusesOf = (source) => listed.filter((it) => it.source === source).map((it) => it.trustStatus);
        assert.deepEqual([statusesOf('user'), statusesOf('plugin')[0]], [Array(5).fill('trusted'), 'untrusted']);
      } finally {
        await codex.stop();
      }
    });
  }
});

describe('the plugin in the real Codex', () => {
  let codex;
  beforeEach(async () => (codex = await startCodex({ plugin: true })));
  afterEach(() => codex.stop());

  async function hooksAfterCalls(version) {
    return (await listHooks(codex, version))
      .filter(({ eventName }) => eventName === 'postToolUse')
      .map(({ source, handlerType }) => `${source} ${handlerType}`);
  }

  it("gives each version in one home the hook that it can run, and costs neither the user's own", async () => {
    fs.writeFileSync(path.join(codex.home, 'hooks.json'), OWN_HOOKS);
    await cliJson(['setup']);
    assert.deepEqual(await hooksAfterCalls('new'), ['user command', 'plugin mcpTool', 'plugin mcpTool']);
    assert.deepEqual(await hooksAfterCalls('old'), ['user command', 'plugin command']);
    assert.equal((await readConnection()).state, 'untrusted');
    await trustHooks(codex);
    assert.equal((await checkConnection(DEFAULT_AGENT, CODEX_PROGRAMS.new)).status, 'ok');
    await cliJson(['setup'], { env: { PACKEDIN_CODEX: CODEX_PROGRAMS.old } });
    assert.match((await checkConnection(DEFAULT_AGENT, CODEX_PROGRAMS.old)).summary, /skips 1 hook.*not trusted/);
  });

  it('starts no process after a tool call, whatever it printed, and shows the model no tool for that', async () => {
    await connectAndTrust(codex);
    const thread = await codex.startThread();
    const runs = [];
    thread.server.listen((method, { run }) => method === 'hook/completed' && runs.push(run));
    const status = { tool: { name: 'context_status', namespace: 'mcp__packedin', arguments: {} } };
    await thread.turn('Count.', [run('seq 4000000'), status, run('true')]);
    assert.deepEqual(
      runs.filter(({ eventName }) => eventName === 'postToolUse').map((it) => [it.handlerType, it.status]),
      Array(3).fill(['mcpTool', 'completed']),
    );
    const { toolNames } = codex.standIn.requests.at(-1);
    assert.deepEqual([toolNames.includes('restore'), toolNames.includes('hook')], [true, false]);
  });
});
