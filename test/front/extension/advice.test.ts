import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { requestedHandoff, storeCheckpoint } from '../../../src/core/checkpoint/store';
import { recordWorkTree } from '../../../src/core/work-tree/record';
import { listPacks } from '../../../src/core/pack/store';
import { saveRestore } from '../../../src/features/restore/records';
import { runCli } from '../../harness/cli';
import { startCodex } from '../../harness/codex';
import { connectAndTrust } from '../../harness/connect';
import { useEditor } from '../../harness/editor';
import { eventually, eventuallyShows } from '../../harness/eventually';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { story } from '../../harness/story';
import { liveSession, tokensAt } from './live-session';

describe('warnings and the offers of autopilot', () => {
  let codex;
  after(() => codex?.stop());
  const editor = useEditor(async () => {
    codex = await startCodex();
    return { settings: { 'packedin.drafts': false, 'workbench.welcomePage.walkthroughs.openOnInstall': true } };
  });
  // Autopilot makes no offer for a turn that had ended before the extension first looked.
  before(async () => {
    liveSession('Already there', tokensAt(1), { cwd: editor.folder });
    await editor.statusItem('Codex 99% left');
    await editor.notification('Connect PackedIn to Codex');
  });
  beforeEach(() => editor.clearNotifications());
  const count = (text) => editor.log().split(text).length - 1;
  const settingsInForce = (text) => eventuallyShows(() => editor.log(), text);

  /** Also puts the warning back to its default. */
  async function chooseAutopilot(autopilot) {
    editor.changeSettings({ 'packedin.autopilot': autopilot, 'packedin.warnAtPercent': undefined });
    const inForce = () =>
      editor
        .log()
        .match(/.*"warnAtPercent".*/g)
        .at(-1);
    await eventuallyShows(inForce, new RegExp(`"autopilot":"${autopilot ?? 'unlessRestored'}".*"warnAtPercent":70`));
  }

  /** A session that has filled slowly, so that the size of its turns is no reason to act. */
  function sessionAt(percent, title, meta = {}) {
    const session = liveSession(title, tokensAt(10), { cwd: editor.folder, meta });
    session.write((writer) => {
      for (let turn = 0; turn < 5; turn++) writer.user('Go on.').count(tokensAt(percent)).event('task_complete');
    });
    return session;
  }

  /** Sessions are advised on in order, so once a later one has been warned about, silence on the others is final. */
  async function noticesSoFar(windows = [editor]) {
    const marker = `Marker ${count('Marker')}`;
    liveSession(marker, tokensAt(71), { cwd: editor.folder });
    const read = async () => (await Promise.all(windows.map((window) => window.notifications()))).flat().join('\n');
    const shown = (await eventuallyShows(read, marker)).split('\n');
    for (const window of windows) await window.clearNotifications();
    return shown.filter((message) => !message.includes(marker));
  }

  async function grow(session, percent) {
    session.write((writer) => writer.count(tokensAt(percent)));
    await editor.statusItem(`Codex ${100 - percent}% left`);
  }

  it('warns once at the threshold, and again only after use has dropped', async () => {
    const session = sessionAt(60, 'Warn me');
    await editor.statusItem('Codex 40% left');
    session.write((writer) => writer.user('A long turn.'));
    await grow(session, 72);
    await editor.notification(/"Warn me" has 28% of its context left. Codex compacts in about 55,392 tokens/);
    assert.match(await (await editor.statusItem('28% left')).getAttribute('aria-label'), /running low/);
    await editor.clearNotifications();
    for (const percent of [69, 85]) await grow(session, percent);
    assert.deepEqual(await noticesSoFar(), [], 'autopilot too must keep still in mid-turn');
    session.write((writer) => writer.compact().event('task_complete'));
    await editor.statusItem('95% left · compacted');
    session.write((writer) => writer.user('Another long turn.'));
    await grow(session, 75);
    await editor.notification('"Warn me" has 25%');
    session.write((writer) => writer.count(tokensAt(30)).interrupt());
    await editor.clearNotifications();
  });

  it('keeps the warning of one session when another speaks, and asks which is meant', async () => {
    sessionAt(75, 'The full one');
    await editor.notification('"The full one" has 25%');
    sessionAt(20, 'The other one');
    const gauge = await editor.statusItem(/Codex 80% left · (another is|\d+ others are) low/);
    assert.match(await editor.tooltip(gauge), /^The other one[^]*Running low: The full one, 25% left/);
    await editor.runCommand('PackedIn: Pack & Continue');
    await editor
      .quickPickRows()
      .filter({ hasText: /The full one\s*25% left/ })
      .waitFor();
    await editor.page.keyboard.press('Escape');
  });

  it('does nothing on an offer from before a compaction', async () => {
    const session = sessionAt(85, 'Too late');
    await editor.notification(/"Too late".*Move it/);
    session.write((writer) => writer.compact());
    await editor.statusItem('95% left · compacted');
    await editor.clickNotification('"Too late"', 'Pack & Continue');
    await editor.notification('"Too late" has been compacted since, so nothing was done.');
    assert.equal(count('Handing off "Too late"'), 0);
  });

  it('makes no offer in mid-turn where it may hand off by itself', async () => {
    await chooseAutopilot('auto');
    const session = sessionAt(60, 'Automatic');
    await editor.statusItem('Codex 40% left');
    session.write((writer) => writer.user('A long turn.'));
    await grow(session, 85);
    session.write((writer) => writer.interrupt());
    await editor.notification(/"Automatic".*Move it/);
    assert.equal(count('"Automatic" has'), 1);
    await chooseAutopilot(undefined);
  });

  it('promises a restore to a connected session, offers it no handoff, and shows how the restore went', async () => {
    await connectAndTrust(codex);
    const session = sessionAt(90, 'Move the billing service to whole cents');
    const gauge = await editor.statusItem('Codex 10% left · will be restored');
    assert.doesNotMatch(await gauge.getAttribute('aria-label'), /running low/);
    const restore = { threadId: session.threadId, time: new Date().toISOString(), tokens: 48_200, pages: 9 };
    session.write((writer) => writer.user('More.').compact().count(tokensAt(25)));
    await editor.openSideBar();
    for (const outcome of ['unverified', 'verified'] as const) {
      await saveRestore({ ...restore, outcome });
      await editor.statusItem(`Codex 75% left · restored 48k, ${outcome}`);
      await editor.treeRow(`75% left · restored 48k, ${outcome}`);
    }
    // An earlier hover may still be showing.
    await eventuallyShows(async () => editor.tooltip(await editor.statusItem('48k')), '48,200 tokens (9 pages)');
    for (const theme of ['dark', 'light'] as const) {
      await editor.useTheme(theme);
      await editor.page.mouse.move(640, 200);
      await (await editor.statusItem('48k')).hover();
      await editor.page.locator('.monaco-hover:visible').waitFor();
      await editor.screenshot(`gauge-restored-${theme}`);
    }
    assert.equal(count('whole cents" has'), 0);
    session.write((writer) => writer.interrupt());
    await runCli(['setup', '--remove', '--yes']);
    await editor.page.locator('.sidebar [aria-label^="Connect"]').first().waitFor({ state: 'attached' });
  });

  it('offers a handoff when another turn like the recent ones would not fit', async () => {
    liveSession('Large turns', tokensAt(1), { cwd: editor.folder }).turn(tokensAt(68));
    await editor.notification(
      /^Recent turns of "Large turns" took about 8\d,\d+ tokens each.*Move it to a new thread\?/,
    );
    await editor.clearNotifications();
  });

  it('leaves alone scripts, running subagents and an account near its rate limit', async () => {
    const obstacles = {
      'it has running subagents': (writer) => writer.event('collab_agent_spawn_end', { new_thread_id: 'child' }),
      'the account is near its rate limit': (writer) =>
        writer.event('token_count', { rate_limits: { primary: { used_percent: 95 } } }),
    };
    sessionAt(85, 'A script', { source: 'exec' });
    for (const [reason, obstruct] of Object.entries(obstacles)) {
      const session = sessionAt(60, 'Obstructed');
      session.write((writer) => obstruct(writer.user('More.')).count(tokensAt(85)).event('task_complete'));
      await eventuallyShows(() => editor.log(), `leaves thread ${session.threadId} alone: ${reason}`);
      await editor.notification('"Obstructed" has 15%');
      await editor.clearNotifications();
    }
    assert.deepEqual(await noticesSoFar(), []);
    assert.equal(count(/"(?:A script|Obstructed)".*Move it/), 0);
  });

  it("shows the agent's reason when it asks for a handoff, and takes no for an answer", async () => {
    const session = sessionAt(30, 'Phases');
    session.write((writer) => writer.user('Next phase.'));
    const request = {
      threadId: session.threadId,
      reason: 'The survey is [done](command:x)',
      next: 'Edit',
      handoff: true,
    };
    await storeCheckpoint({ ...request, author: 'agent', workTree: await recordWorkTree(editor.folder, []) });
    session.write((writer) => writer.count(tokensAt(31)).event('task_complete'));
    assert.match(
      await editor.notification('The agent of "Phases" asks'),
      /"The survey is \[done\]\u200B\(command:x\)"/,
    );
    await editor.clickNotification('asks for a handoff', 'Stay Here');
    await eventually(async () => assert.equal(await requestedHandoff(session.threadId), undefined));
  });

  it('offers once at 80%, however many turns follow and windows are open', async () => {
    const other = await editor.openWindow();
    await other.statusItem('Codex');
    const session = sessionAt(60, 'Nearly full');
    for (const percent of [80, 82]) {
      session.turn(tokensAt(percent));
      for (const window of [editor, other]) await window.statusItem(`Codex ${100 - percent}% left`);
      await eventuallyShows(() => editor.log(), /"Nearly full".*Move it/);
    }
    const offer = '"Nearly full" has 20% of its context left. Move it to a new thread?';
    assert.deepEqual(
      (await noticesSoFar([editor, other])).filter((text) => text.includes('Move')),
      [offer],
    );
    await other.close();
    await eventuallyShows(() => editor.profile.readLogs('exthost.log'), 'Extension host terminating');
  });

  it('can be silenced from its notifications', async () => {
    sessionAt(90, 'Enough');
    await editor.clickNotification(/"Enough".*Move it/, 'Turn Off Autopilot');
    await settingsInForce('"autopilot":"off"');
    sessionAt(90, 'Only a warning');
    await editor.clickNotification('"Only a warning" has 10%', "Don't Warn Again");
    await settingsInForce('"warnAtPercent":0');
    // The other tests need both back.
    await chooseAutopilot(undefined);
  });
});

describe('an untrusted workspace', () => {
  const folder = scratchFolder('untrusted');
  const editor = useEditor(() => {
    useFreshHomes();
    const program = path.join(folder, 'codex');
    fs.writeFileSync(program, `#!/bin/sh\ntouch "${folder}/started"\n`, { mode: 0o755 });
    fs.mkdirSync(path.join(folder, '.vscode'));
    const settings = { 'packedin.codexPath': program, 'packedin.autopilot': 'auto' };
    fs.writeFileSync(path.join(folder, '.vscode', 'settings.json'), JSON.stringify(settings));
    return { folder, trusted: false, env: { PACKEDIN_CODEX: path.join(folder, 'no-codex-here') } };
  });

  const step = story();

  step('has a gauge, but packs nothing and starts nothing', async () => {
    const session = liveSession('Untrusted', tokensAt(60), { cwd: folder });
    await editor.statusItem('Codex 40% left');
    session.turn(tokensAt(90));
    await editor.notification('has 10% of its context left');
    await editor.statusItem('Codex 10% left');
    for (const command of ['Pack & Continue', 'Pack Session', 'Resume Session in Terminal', 'Doctor']) {
      await editor.clearNotifications();
      await editor.runCommand(`PackedIn: ${command}`);
      await editor.notification('This workspace is not trusted');
    }
    assert.deepEqual(await listPacks(), []);
  });

  step("does not let the repository's settings choose the program, even once it is trusted", async () => {
    await editor.runCommand('Workspaces: Manage Workspace Trust');
    await editor.page
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await editor.page.getByText('You trust this folder').waitFor();
    await editor.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor({ state: 'detached' });
    await editor.runCommand('PackedIn: Doctor');
    await editor.pick('no-codex-here');
    assert.match(await editor.answerDialog('Codex was not found', 'Open the Setting'), /PACKEDIN_CODEX names/);
    assert.ok(!fs.existsSync(path.join(folder, 'started')));
  });
});
