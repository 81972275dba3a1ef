import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listCheckpoints } from '../../../src/core/checkpoint/store';
import { launcherPath } from '../../../src/agents/shared/setup/launcher';
import { readRestoreSize, writeRestoreSize } from '../../../src/features/restore/settings';
import { repository, writeFiles } from '../../harness/agent';
import { startClaude } from '../../harness/claude';
import { cliJson } from '../../harness/cli';
import { CODEX_PROGRAMS } from '../../harness/codex';
import { useEditor } from '../../harness/editor';
import { eventually, eventuallyShows } from '../../harness/eventually';
import { rollout } from '../../harness/rollout-builder';

const OWN_CONFIG = '# My settings\nmodel = "gpt-5.5"\n';

describe('recall, checkpoints and connecting in the editor', () => {
  let claude, config, session;
  const editor = useEditor(async () => {
    claude = await startClaude();
    // Claude Code is offline, and not installed until a setting names it.
    process.env.PACKEDIN_CLAUDE = 'none';
    const env = { ...claude.env, PACKEDIN_CLAUDE: 'none', PACKEDIN_CODEX: CODEX_PROGRAMS.new };
    for (const ofTheEditor of ['HOME', 'PATH', 'TMPDIR']) delete env[ofTheEditor];
    config = path.join(env.CODEX_HOME, 'config.toml');
    const folder = repository({ 'a.ts': 'a\n' });
    session = rollout({ cwd: folder })
      .user('Find the commit')
      .command('cat a.ts', 'a')
      .command('git log', 'commit 9f2c41d7be03 $(bug) mends the walrus')
      .answer('Found.');
    session.writeToHome();
    // An earlier installation left a launcher that leads nowhere, and an entry that lacks a line.
    await cliJson(['setup'], { env });
    await writeRestoreSize('lean');
    fs.rmSync(path.join(process.env.PACKEDIN_HOME, 'runtime'), { recursive: true });
    fs.writeFileSync(config, readConfig().replace(/^omit_tools_from.*\n/m, ''));
    return { folder, env, settings: { 'packedin.autopilot': 'off' } };
  });
  after(() => claude.stop());
  afterEach(() => editor.clearNotifications());
  const readConfig = () => fs.readFileSync(config, 'utf8');

  it('offers to renew a connection that is out of date', async () => {
    await editor.clickNotification('connection to Codex is out of date', 'Renew');
    await editor.editorText('+omit_tools_from');
    await editor.pick('Make the change');
    await editor.answerDialog('until you trust them', 'OK');
    assert.match(readConfig(), /omit_tools_from/);
  });

  it('brings the launcher up to date when it starts', async () => {
    await eventually(() => {
      const script = fs.readFileSync(launcherPath(), 'utf8');
      assert.match(script, /^ *for engine in '[^']+' '[^']+'/m);
      assert.ok(fs.existsSync(/^program='(.*)'$/m.exec(script)[1]));
    });
  });

  it('keeps the size of a restore in step with the store, where the default overwrites nothing', async () => {
    const settings = path.join(editor.profile.userData, 'Machine', 'settings.json');
    const shows = (size) => eventuallyShows(() => fs.readFileSync(settings, 'utf8'), `"packedin.restore": "${size}"`);
    // The file changes before VS Code has read its own write back, and an edit in between can go unnoticed.
    const hasHeardOf = (changes) => eventually(() => assert.ok(editor.log().match(/Settings: /g).length > changes));
    await shows('lean');
    await hasHeardOf(1);
    await writeRestoreSize('full');
    await shows('full');
    await hasHeardOf(2);
    editor.changeSettings({ 'packedin.restore': 'off' });
    await eventually(async () => assert.equal(await readRestoreSize(), 'off'));
  });

  it('shows the change before it connects, explains trust, and disconnects', async () => {
    fs.rmSync(path.join(process.env.CODEX_HOME, 'hooks.json'));
    fs.writeFileSync(config, OWN_CONFIG);
    await editor.runCommand('PackedIn: Connect');
    await editor.editorText('+[mcp_servers.packedin]');
    await editor.quickPickRows().filter({ hasText: 'Cancel' }).waitFor();
    await editor.screenshot('agent-connect');
    const question = await editor.quickInput().boundingBox();
    const firstLine = await editor.page.locator('.view-line', { hasText: /This.gives.Codex/ }).boundingBox();
    assert.ok(firstLine.y >= question.y + question.height, 'The question covers the first line.');
    await editor.pick('Cancel');
    assert.equal(readConfig(), OWN_CONFIG);
    await editor.runCommand('PackedIn: Connect');
    await editor.pick('Make the change');
    await editor.answerDialog('until you trust them', 'OK');
    assert.match(readConfig(), /^# My settings[^]*mcp_servers\.packedin/);
    await editor.runCommand('PackedIn: Disconnect');
    await editor.pick('Make the change');
    await editor.notification(/not connected.*packs, checkpoints and memory stay/);
    assert.equal(readConfig(), OWN_CONFIG);
  });

  it('offers each agent that is installed, and connects and disconnects Claude Code', async () => {
    const settings = () => fs.readFileSync(path.join(claude.home, 'settings.json'), 'utf8');
    editor.changeSettings({ 'packedin.claudePath': claude.program });
    await eventuallyShows(() => editor.log(), claude.program);
    await editor.runCommand('PackedIn: Connect');
    await editor
      .quickPickRows()
      .filter({ hasText: /Codex\s*not connected/ })
      .waitFor();
    await editor.pick('Claude Code');
    await editor.editorText('claude plugin install packedin@packedin');
    await editor.screenshot('agent-connect-claude');
    assert.equal(settings(), '{}');
    await editor.pick('Make the change');
    await editor.answerDialog('need a restart', 'OK');
    assert.equal(JSON.parse(settings()).enabledPlugins['packedin@packedin'], true);
    await editor.runCommand('PackedIn: Disconnect');
    await editor.pick('Make the change');
    await editor.notification('not connected to Claude Code');
    assert.equal(settings(), '{}');
  });

  it('writes a checkpoint, lists it with the session and verifies it', async () => {
    await editor.openSideBar();
    await editor.treeRow('Find the commit');
    await editor.runCommand('PackedIn: Write a Checkpoint');
    await editor.answer('Why is this the moment', '');
    await editor.answer('needs a reason', 'Going to lunch');
    await editor.answer('What is done', 'The search');
    await editor.answer('What is in progress', '');
    // A file where the folder should be makes the store refuse it.
    const obstacle = path.join(process.env.PACKEDIN_HOME, 'checkpoints');
    fs.writeFileSync(obstacle, '');
    await editor.answer('What is the next step', 'Revert it');
    await editor.notification('The checkpoint for "Find the commit" was not saved');
    fs.rmSync(obstacle);
    await editor.clickNotification('was not saved', 'Retry');
    for (const step of [1, 2, 3, 4]) {
      await editor.quickInput().getByText(`(${step}/4)`).waitFor();
      await editor.page.keyboard.press('Enter');
    }
    await editor.notification('hashes of 1 file');
    assert.equal((await listCheckpoints(session.threadId)).checkpoints[0].author, 'user');
    await editor.treeRow('Going to lunch');
    writeFiles(editor.folder, { 'a.ts': 'A\n' });
    await editor.runCommand('PackedIn: Verify Checkpoint');
    await editor.resultText(/^Checkpoint of "Find the commit"[^]*Next: Revert it[^]*Changed \(1\): a\.ts/);
    await editor.screenshot('agent-verify');
  });

  it('searches as the user types, shows hits as text and opens the source', async () => {
    await editor.runCommand('PackedIn: Search History');
    await editor.quickInput().getByPlaceholder('Words, an identifier').pressSequentially('9f2c41d');
    await editor.quickPickRows().filter({ hasText: '(bug) mends the walrus' }).waitFor();
    await editor.screenshot('agent-search');
    await editor.pick('walrus');
    await editor.editorText('9f2c41d7be03');
  });

  it("shows the README's picture as text on the extension's page, with no broken image", async () => {
    const readme = await editor.openExtensionPage();
    await readme.getByText(/Context compacted\s+↳ Hook · PackedIn: restored/).waitFor();
    assert.equal(await readme.locator('img:not([src]):visible').count(), 0);
  });
});
