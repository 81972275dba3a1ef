import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { locateProject } from '../../../src/features/memory/project';
import { addUserRecord } from '../../../src/features/memory/remember';
import { readSettings } from '../../../src/features/memory/settings';
import { forgetRecords, recordFile } from '../../../src/features/memory/store';
import { makeRepository, recordsOf, roundingSession, writeFiles } from '../../features/memory/fixtures';
import { cliJson } from '../../harness/cli';
import { useEditor } from '../../harness/editor';
import { eventually, eventuallyShows } from '../../harness/eventually';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { story } from '../../harness/story';

const MARKUP = '<img src=x onerror=alert(1)> [link](command:workbench.action.quit)';

describe('memory in the editor', () => {
  let cwd, session;
  const editor = useEditor(async () => {
    useFreshHomes();
    cwd = makeRepository(path.join(scratchFolder(), 'shop'));
    session = roundingSession(cwd);
    session.writeToHome();
    rollout({ cwd: path.join(scratchFolder(), 'blog') })
      .user('Add a feed')
      .answer('Done.')
      .writeToHome();
    await cliJson(['memory', 'settings', '--first-prompt', 'on']);
    return { folder: cwd, settings: { 'packedin.autopilot': 'off' } };
  });
  const rows = async () => (await editor.view('Memory').locator('.monaco-list-row').allInnerTexts()).join('\n');
  const texts = async (kind) => (await recordsOf(cwd, kind)).map(({ text }) => text);

  before(() => editor.page.setViewportSize({ width: 1280, height: 1400 }));

  const step = story();

  step('learns when its view is shown and when a turn ends, and lists the records by kind', async () => {
    await editor.openSideBar();
    const header = editor.view('Memory').locator('.pane-header');
    assert.equal(await header.getAttribute('aria-expanded'), 'false');
    assert.deepEqual(await texts('rule'), [], 'starting up reads no rollout whole');
    await header.click();
    await editor.view('Sessions').locator('.pane-header').click();
    await eventuallyShows(rows, /Rules[^]*Never edit the migrations folder[^]*Commands[^]*Failures/);
    const turn = session.lines.length;
    session.user('I prefer small commits. Use pnpm, not npm. Avoid default exports.').answer('Noted.');
    const [{ source }] = await recordsOf(cwd, 'rule');
    fs.appendFileSync(source.path, `${session.lines.slice(turn).join('\n')}\n`);
    await eventuallyShows(rows, /^Suggested rules[^]*I prefer small commits./);
  });

  step('confirms and dismisses suggestions with one action each', async () => {
    await editor.chooseFromMenu('I prefer small commits.', 'Confirm as a Rule');
    await eventuallyShows(rows, /Preferences[^]*I prefer small commits./);
    await editor.chooseFromMenu('Avoid default exports.', 'Dismiss');
    await eventually(async () => assert.doesNotMatch(await rows(), /default exports/));
  });

  step('asks to settle a rule that a later one bears on, retires it and restores it', async () => {
    await addUserRecord(cwd, { kind: 'rule', text: 'Always sign releases.' });
    await addUserRecord(cwd, { kind: 'rule', text: 'Nightly releases need no signing.' });
    await eventuallyShows(rows, /^Rules to settle[^]*Always sign releases.[^]*later: Nightly releases/);
    await editor.chooseFromMenu('Always sign releases.', 'Retire the Rule');
    await eventuallyShows(rows, /Retired rules[^]*Always sign releases./);
    await editor.chooseFromMenu('Always sign releases.', 'Restore the Rule');
    await eventually(async () => assert.doesNotMatch(await rows(), /Retired rules|Rules to settle/));
    const added = (await recordsOf(cwd, 'rule')).filter(({ text }) => text.includes('releases'));
    await forgetRecords(
      await locateProject(cwd),
      added.map(({ id }) => id),
    );
    await eventually(async () => assert.doesNotMatch(await rows(), /releases/));
  });

  step('adds, edits, pins and searches', async () => {
    await editor.runCommand('PackedIn: Add to Memory');
    await editor.pick('Decision');
    await editor.answer('Decision for shop', 'Tax rates are cached.');
    await editor.chooseFromMenu('Tax rates are cached.', 'Edit');
    await editor.answer('Edit Record', `Tax rates are cached in src/tax.js ${MARKUP}`);
    await editor.chooseFromMenu(MARKUP, 'Toggle Sending with Every Task');
    await eventually(async () => assert.ok((await recordsOf(cwd, 'decision'))[0].always));

    await editor.runCommand('PackedIn: Search Memory');
    await editor.answer('Search memory', 'migration');
    await eventuallyShows(rows, /^Rules\s*1\s+Never edit the migrations folder.\s*the user's$/);
    await editor.runCommand('PackedIn: Clear Memory Search');
  });

  step('draws the neighbourhood of a record and of a file, and keeps text as text', async () => {
    await (await editor.treeRow('Tax rates are cached')).click();
    const graph = await editor.webview('.graph');
    await eventuallyShows(() => graph.locator('h1').innerText(), MARKUP);
    assert.equal(await graph.locator('img').count(), 0);
    await graph.getByRole('button', { name: /^File: src\/tax.js/ }).click();
    await editor.webview('h1:text-is("src/tax.js")');
    await graph.getByRole('button', { name: 'Open File' }).click();
    await editor.editorText('// src/tax.js');

    await editor.runCommand('View: Close Other Editors in Group');
    await editor.runCommand('PackedIn: Show Memory Graph');
    const ofFile = await editor.webview('h1:text-is("src/tax.js")');
    await ofFile.getByRole('button', { name: /^Decision: Tax rates/ }).press('Enter');
    await eventuallyShows(() => ofFile.locator('h1').innerText(), MARKUP);
  });

  step('jumps to the source of a record', async () => {
    await editor.chooseFromMenu('Never edit the migrations', 'Go to Source');
    await editor.editorText('Fix the invoice rounding.');
  });

  step('forgets several records at once, and shows a file that another program damaged', async () => {
    await (await editor.treeRow('Use pnpm')).click();
    await (await editor.treeRow('I prefer small commits.')).click({ modifiers: ['ControlOrMeta'] });
    await editor.chooseFromMenu('I prefer small commits.', 'Forget');
    await editor.answerDialog('Forget 2 records?', 'Forget');
    await eventually(async () => assert.doesNotMatch(await rows(), /small commits|pnpm/));
    assert.deepEqual(await texts('preference'), []);
    fs.writeFileSync(recordFile(await locateProject(cwd), 'broken'), '{');
    await eventuallyShows(rows, /broken.json\s*cannot be read/);
  });

  step('previews a packet with its reasons', async () => {
    await editor.runCommand('PackedIn: Preview Notes for a Task');
    await editor.answer('Describe a task', 'Fix the tax rates of refunds');
    await editor.editorText(/Commands that have passed[^]*Kind of task: bug fix/);
  });

  step('charts the same tokens as the command line, for this project and across projects', async () => {
    await editor.runCommand('PackedIn: Show Token Report');
    const report = await editor.webview('section[aria-label="By phase"]');
    const { totals } = await cliJson(['report'], { cwd });
    assert.equal(await report.locator('dd').first().innerText(), totals.tokens.toLocaleString('en-US'));
    assert.ok((await report.locator('section .bar .testing').first().boundingBox()).width > 50);
    await report.getByLabel('Projects').selectOption('all');
    await eventuallyShows(() => report.getByLabel('By project').innerText(), /shop[^]*blog/);
  });

  step("keeps the hooks' settings in step, both ways", async () => {
    const userSettings = () => fs.readFileSync(path.join(editor.profile.userData, 'Machine', 'settings.json'), 'utf8');
    await eventuallyShows(userSettings, /"packedin.memory.firstPrompt": true/);
    await editor.changeSettings({ 'packedin.memory.leanCommunication': 'quiet', 'packedin.memory.firstPrompt': false });
    await eventually(async () =>
      assert.deepEqual(await readSettings(), { learn: true, firstPrompt: false, leanCommunication: 'quiet' }),
    );
  });

  step('keeps a projects folder up to date as repositories appear', async () => {
    const folder = scratchFolder('projects');
    const block = (name) => () => fs.readFileSync(path.join(folder, name, 'AGENTS.md'), 'utf8');
    writeFiles(folder, { 'first/.git/HEAD': '' });
    await editor.changeSettings({ 'packedin.projectsFolder': folder });
    await eventuallyShows(block('first'), 'packedin:begin');
    writeFiles(folder, { 'second/.git/HEAD': '' });
    await eventuallyShows(block('second'), 'packedin:begin');
  });
});
