import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listHandoffs } from '../../../src/features/handoff/records';
import { SUMMARY_PROMPT } from '../../../src/features/handoff/summary';
import { openPack } from '../../../src/core/pack/store';
import { nameThread } from '../../../src/agents/codex/app-server/threads';
import { threadActivity } from '../../../src/agents/codex/daemon';
import { startCodex } from '../../harness/codex';
import { awaitTools, connectAndTrust } from '../../harness/connect';
import { useEditor } from '../../harness/editor';
import { eventually, eventuallyShows, PATIENCE_MS } from '../../harness/eventually';
import { readPagePng } from '../../harness/page-reader';
import { readingModel } from '../../harness/stand-in-reader';
import { story } from '../../harness/story';

const SETTINGS = {
  'packedin.autopilot': 'off',
  'packedin.warnAtPercent': 0,
  'packedin.drafts': false,
  // The panel then has room for a prompt and its answer.
  'terminal.integrated.fontSize': 7,
};
const VERIFIED = /The new thread of ".*" is verified/;

/** A real Codex with its daemon, and a real editor on its project. */
function useCodexAndEditor(version) {
  const world = {
    codex: undefined,
    editor: useEditor(async () => {
      world.codex = await startCodex({ daemon: true });
      world.codex.standIn.handle(readingModel());
      const rows = Array.from({ length: 450 }, (_, row) => `invoice ${row} of customer ${row * 7919} was rounded down`);
      fs.writeFileSync(path.join(world.codex.project, 'audit.log'), rows.join('\n'));
      return { version, folder: world.codex.project, settings: SETTINGS };
    }),
  };
  after(() => world.codex?.stop());
  return world;
}

/** The test of the whole product: a session fills, and the user carries on in a thread that has the pages. */
async function fillAndContinue({ codex, editor }, beforeHandoff = async (thread) => thread.close()) {
  const thread = await codex.startThread();
  await thread.turn('Audit the invoices.', [{ command: 'cat audit.log' }, { text: 'Read.', usedTokens: 100_000 }]);
  await editor.statusItem('Codex 64% left');
  await thread.turn('Now sum them.', [{ text: 'Summed.', usedTokens: 200_000 }]);
  await editor.statusItem('Codex 24% left');
  await beforeHandoff(thread);

  await editor.runCommand('PackedIn: Pack & Continue');
  await editor.notification('The new thread of "Audit the invoices." is verified');
  await editor.terminalText('Ready.');
  await editor.typeInTerminal('Which invoice came first?');
  const request = await codex.standIn.waitForRequest(({ prompt }) => prompt === 'Which invoice came first?');

  const record = (await listHandoffs()).find(
    ({ status, source }) => status === 'done' && source.threadId === thread.id,
  );
  const { pages } = await openPack(record.packId);
  assert.deepEqual(
    request.images,
    pages.map((page) => fs.readFileSync(page.path)),
  );
  assert.match(request.images.map(readPagePng).join('').replace(/\s/g, ''), /customer7919was/);
  await editor.statusItem(/Codex (9\d|100)% left/);
  return thread;
}

describe('Pack & Continue in VS Code 1.114', () => {
  const world = useCodexAndEditor('1.114');
  const { editor } = world;
  let source;

  async function threadAt(usedTokens, request, client?) {
    const thread = await world.codex.startThread({}, client);
    await editor.whileAway(() => thread.turn(request, [{ text: 'Done.', usedTokens }]));
    await editor.treeRow(request);
    return thread;
  }

  /** The agent calls the real MCP server, and then ends its turn. */
  async function askForHandoff(request, reason) {
    const thread = await world.codex.startThread({ approvalPolicy: 'on-request' }).then(awaitTools);
    const input = { reason, next: 'Round the totals up', handoff: true };
    const tool = { name: 'checkpoint', namespace: 'mcp__packedin', arguments: input };
    await editor.whileAway(() => thread.turn(request, [{ tool }, { text: 'Waiting.', usedTokens: 150_000 }]));
  }

  const carriesOn = ({ userTexts }) => userTexts.some((text) => /^\[PackedIn\].*carry on/.test(text));
  const terminalTab = (name) => editor.page.locator('.tabs-list .monaco-list-row', { hasText: name });
  const terminalCount = () => terminalTab('').count();

  async function runInNewTerminal(command, expected) {
    await editor.runCommand('Terminal: Create New Terminal');
    await editor.terminalText(/[#$]/);
    await editor.typeInTerminal(`node "$PACKEDIN_CODEX" ${command}; echo`);
    await editor.terminalText(expected);
  }

  async function prompt(text, reply) {
    world.codex.standIn.script(reply);
    await editor.typeInTerminal(text);
    await world.codex.standIn.waitForRequest((request) => request.prompt === text);
  }

  function resetModel() {
    world.codex.standIn.reset();
    world.codex.standIn.handle(readingModel());
  }

  const step = story({ beforeEachStep: resetModel });

  step('hands off the session of the terminal in front, not the one that spoke last', async () => {
    source = await fillAndContinue(world, async (thread) => {
      // Codex's terminal would name a thread that has no name after the next prompt that is typed in it.
      await nameThread(thread.server, thread.id, 'Audit the invoices.');
      await thread.close();
      await runInNewTerminal(`resume ${thread.id}`, 'Summed.');
      await runInNewTerminal('', 'OpenAI Codex');
      await prompt('Something else', { text: 'Done.', usedTokens: 61_280 });
      await editor.statusItem('Codex 80% left');
      await editor.runCommand('Terminal: Focus Previous Terminal Group');
      await editor.statusItem('Codex 24% left');
    });
    await terminalTab('Audit the invoices.').waitFor();
  });

  step('shows the chain under one name, and guards the pack that its thread needs', async () => {
    await editor.clearNotifications();
    await editor.openSideBar();
    await (await editor.treeRow(/Earlier thread\s*Codex · handed off/)).click();
    await editor.chooseFromMenu('Handoff pack', 'Delete Pack');
    await editor.answerDialog('A thread was started from this pack', 'Cancel');
    assert.match((await editor.treeRows())[0], /^Audit the invoices\.\s*Codex$/);
  });

  step('finds the terminal of a thread again after a reload', async () => {
    await editor.reload();
    await terminalTab('')
      .nth(2)
      .waitFor({ timeout: 3 * PATIENCE_MS });
    // VS Code saves which terminal is in front half a second after a change, and not at a reload. So the click comes
    // after it. Only the stored link can move the gauge now, since this thread is not the newest.
    await editor.statusItem(/Codex (9\d|100)% left/);
    await terminalTab('').nth(1).click();
    await editor.statusItem('Codex 80% left');
    await editor.chooseFromMenu('Audit the invoices.', 'Resume Session in Terminal');
    await editor.terminalText('Which invoice came first?');
    assert.equal(await terminalCount(), 3);
  });

  step('marks the old thread when work goes on in it, and stops its agent along with its terminal', async () => {
    await terminalTab('').first().click();
    await editor.statusItem('Codex 24% left · handed off');
    await prompt('One more thing.', { hang: true });
    await editor.statusItem('handed off, used since');
    await editor.screenshot('handoff-old-thread');
    assert.equal(await threadActivity(source.id), 'running');
    await editor.clickNotification('was handed off, but work goes on', 'Close Old Terminal');
    await editor.pick('terminal 1');
    await editor.notification('The old agent of "Audit the invoices." was at work, and is stopped.');
    assert.notEqual(await threadActivity(source.id), 'running');
    assert.equal(await terminalCount(), 2);
  });

  step('stops the old agent when its terminal is closed by hand', async () => {
    await editor.clearNotifications();
    await runInNewTerminal(`resume ${source.id}`, 'One more thing.');
    await prompt('And another.', { hang: true });
    await editor.statusItem('handed off, used since');
    assert.equal(await threadActivity(source.id), 'running');
    await editor.runCommand('Terminal: Kill the Active Terminal Instance');
    await editor.notification('The old agent of "Audit the invoices." was at work, and is stopped.');
    assert.notEqual(await threadActivity(source.id), 'running');
  });

  step('asks which session is meant, shows progress, and leaves no thread behind when it is cancelled', async () => {
    await threadAt(200_000, 'Cancel me');
    world.codex.standIn.handle((request) => request.schema && { hang: true });
    await editor.runCommand('PackedIn: Pack & Continue');
    await editor.pick('Cancel me');
    await world.codex.standIn.waitForRequest((request) => request.schema);
    assert.equal((await editor.treeRows()).filter((row) => /^(Thread|Cancel me)/.test(row)).length, 1);
    await editor.clickNotification(/^Handing off "Cancel me": \w/, 'Cancel');
    await editor.notification('The handoff of "Cancel me" was cancelled');
    const [{ status, openThreadIds }] = await listHandoffs();
    assert.deepEqual([status, openThreadIds], ['cancelled', []]);
  });

  step('says why it failed, and tries again on request', async () => {
    world.codex.standIn.handle(() => ({ status: 401 }));
    await editor.chooseFromMenu('Cancel me', 'Pack & Continue');
    await editor.clickNotification(/^"Cancel me" was not handed off.*401/, 'Retry');
    await eventually(() => assert.equal(editor.log().match(/\[error\].*HTTP 401/g).length, 2));
    await editor.notification('was not handed off');
    const statuses = (await listHandoffs()).map(({ status }) => status);
    assert.deepEqual(statuses, ['cancelled', 'done'], 'a handoff that spent nothing leaves no record');
    await editor.clearNotifications();
  });

  step('asks before a handoff that frees little, and opens no terminal for a session of the Codex app', async () => {
    await threadAt(15_000, 'From the app', 'codex_vscode');
    const terminals = await terminalCount();
    await editor.chooseFromMenu('From the app', 'Pin Session to Gauge');
    await editor.runCommand('PackedIn: Pack & Continue');
    await editor.answerDialog(/Hand off "From the app"[^]*would free (little|nothing)/, 'Continue Anyway');
    await editor.notification(/"From the app" is verified.*reload/);
    assert.equal(await terminalCount(), terminals);
    await editor.clearNotifications();
  });

  step('has moved the pin on to the new thread', async () => {
    await editor.page.locator('.statusbar-item[aria-label*="left, pinned, From the app"]').waitFor();
    await editor.runCommand('PackedIn: Unpin Session');
  });

  step('resumes a thread from the sessions view', async () => {
    await editor.chooseFromMenu('From the app', 'Resume Session in Terminal');
    await eventually(async () => assert.equal(await terminalCount(), 3));
    await editor.terminalText('Ready.');
  });

  step('brings back what Codex has compacted away', async () => {
    const thread = await world.codex.startThread();
    await editor.whileAway(() =>
      thread.turn('Compact me', [{ command: 'head -3 audit.log' }, { text: 'Read.', usedTokens: 230_000 }]),
    );
    await thread.compact();
    await (await editor.statusItem('compacted')).click();
    await editor.pick('with what the compaction dropped');
    await editor.notification(VERIFIED);
    const firstTurn = world.codex.standIn.requests.at(-1);
    assert.match(firstTurn.toolOutputs.join(), /customer 7919 was/);
    await editor.clearNotifications();
  });

  step('lists what Doctor finds', async () => {
    await editor.runCommand('PackedIn: Doctor');
    await editor
      .quickPickRows()
      .filter({ hasText: /Version\s*0\.177\.3/ })
      .waitFor();
    await editor.pick('not connected');
    await editor.answerDialog('Connect to Codex', 'Cancel');
  });

  step("offers the handoff that the agent asks for, and the new thread carries on with the agent's plan", async () => {
    await connectAndTrust(world.codex);
    await askForHandoff('Survey first', 'The survey is over');
    await editor.clickNotification('asks for a handoff: "The survey is over"', 'Pack & Continue');
    await editor.notification(VERIFIED);
    const request = await world.codex.standIn.waitForRequest(carriesOn);
    assert.match(request.toolOutputs.join(), /Next: Round the totals up/);
    await editor.terminalText(/carry on[^]*Done\./);
    await editor.clearNotifications();
  });

  step('hands off on autopilot without taking the keyboard, and carries on if the agent asked', async () => {
    editor.changeSettings({ 'packedin.autopilot': 'auto' });
    await eventuallyShows(() => editor.log(), '"autopilot":"auto"');
    await editor.runCommand('Terminal: Create New Terminal');
    await editor.typeInTerminal('echo still typing', { enter: false });
    await askForHandoff('Two phases', 'Phase one is over');
    await eventually(async () => {
      await editor.page.keyboard.press('Shift');
      assert.match((await editor.notifications()).join(), /Phase one is over.*is verified/);
    });
    await editor.page.keyboard.type(' here');
    await editor.terminalText('echo still typing here');
    await world.codex.standIn.waitForRequest(carriesOn);
    await editor.clickNotification(VERIFIED, 'Show Terminal');
    await editor.terminalText('carry on');
  });

  step('hands off on autopilot at 80%, and spares a terminal that has gone on to another agent', async () => {
    const terminals = await terminalCount();
    await editor.terminalText('Done.');
    world.codex.standIn.script({ text: 'Phase two is long.', usedTokens: 215_000 });
    await editor.typeInTerminal('Go on with phase two.');
    await editor.notification(/"Two phases" has 18% of its context left.*is verified/);
    await editor.terminalText('Phase two is long.');
    assert.equal(await terminalCount(), terminals);
    await editor.typeInTerminal('/new');
    await eventually(async () => assert.doesNotMatch(await editor.terminalText(''), /\/new$/m));
    await prompt('An unrelated task', { text: 'Done.', usedTokens: 85_920 });
    await editor.statusItem('Codex 70% left');
    await editor.runCommand('Notifications: Show Notifications');
    await editor.page.getByRole('button', { name: 'Close Old Terminal' }).first().click();
    await editor.page.getByText('No terminal was closed').first().waitFor();
    assert.equal(await terminalCount(), terminals);
  });
});

describe('Pack & Continue in VS Code 1.99', () => {
  const world = useCodexAndEditor('1.99');

  it('opens a terminal on a verified thread, whose next request holds the pages', () => fillAndContinue(world));

  it('says that a reload stopped a handoff, and tries again on request', async () => {
    const { codex, editor } = world;
    const thread = await codex.startThread();
    await editor.whileAway(() => thread.turn('Reload me', [{ text: 'Done.', usedTokens: 200_000 }]));
    await thread.close();
    let hangs = true;
    codex.standIn.handle((request) => (hangs && request.prompt === SUMMARY_PROMPT ? { hang: true } : undefined));
    const earlier = codex.standIn.requests.length;
    await editor.openSideBar();
    await editor.treeRow(/^24% left/);
    await editor.chooseFromMenu('Reload me', 'Pack & Continue');
    await eventually(() =>
      assert.ok(codex.standIn.requests.slice(earlier).some(({ prompt }) => prompt === SUMMARY_PROMPT)),
    );
    await editor.reload();
    hangs = false;
    await editor.clickNotification('The handoff of "Reload me" stopped when the window was', 'Retry');
    // The stopped handoff's lock is respected for half a minute.
    await eventually(async () => assert.equal((await listHandoffs())[0].status, 'done'), 3 * PATIENCE_MS);
    await editor.notification('The new thread of "Reload me" is verified');
    const records = (await listHandoffs()).filter(({ source }) => source.threadId === thread.id);
    assert.deepEqual(
      records.map(({ status, error }) => error ?? status),
      ['done', 'Its process was stopped.'],
    );
  });

  it("shows the README's picture on the extension's page", async () => {
    const picture = (await world.editor.openExtensionPage()).locator('img');
    await eventually(async () => assert.ok(await picture.evaluate((image: HTMLImageElement) => image.naturalWidth)));
  });
});
