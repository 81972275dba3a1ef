import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listPacks, readPackRuns } from '../../src/pack/store';
import { writeSampleSession } from '../../src/sample/sample-session';
import { handOff, startScene } from '../handoff/scene';
import { useEditor } from '../support/editor';
import { eventually, eventuallyShows } from '../support/eventually';
import { scratchFolder } from '../support/isolate';
import { rollout } from '../support/rollout-builder';

const MARKUP = '<img src=x id=injected> [run](command:workbench.action.quit) <b id=injected>now</b>';
const NOTE = 'The audit is on Friday <b id=injected>';

describe('the gallery, jump to source and review', () => {
  let codex, sample, sessionPath;
  const editor = useEditor(async () => {
    sample = await writeSampleSession(scratchFolder('sample'), { tokens: 130_000 });
    codex = await startScene({ project: sample.cwd });
    return { folder: sample.cwd, env: codex.env, settings: { 'packedin.autopilot': 'off', 'packedin.drafts': false } };
  });
  after(() => codex.stop());

  const gallery = () => editor.webview('.gallery');
  const viewer = () => editor.webview('.viewer');
  const shows = async (view, selector, expected) =>
    eventuallyShows(async () => (await view()).locator(selector).first().innerText({ timeout: 2000 }), expected);
  const openTab = async (name) => (await viewer()).getByRole('tab', { name }).click();
  const lens = (title) => editor.page.locator('.codelens-decoration a', { hasText: title });
  const closeOtherEditors = () => editor.runCommand('View: Close All Editors in Group');
  const newestPack = async () => (await listPacks())[0];

  it('offers the sample without a session, and a preview with one', async () => {
    await editor.openSideBar();
    await (await editor.webview('.empty')).getByRole('button', { name: 'Show a Sample' }).waitFor();

    const ending = rollout({ cwd: sample.cwd })
      .compact()
      .user(MARKUP)
      .command('cat notes.html', MARKUP)
      .answer('Read.')
      .count(150_000);
    sessionPath = path.join(codex.home, 'sessions', '2026', '01', '12', path.basename(sample.path));
    fs.mkdirSync(path.dirname(sessionPath), { recursive: true });
    fs.writeFileSync(sessionPath, `${fs.readFileSync(sample.path)}${ending.lines.slice(1).join('\n')}\n`);
    await (await editor.webview('.empty')).getByRole('button', { name: 'Preview a Pack' }).click();
    await shows(viewer, 'h1', 'of a budget of 51,680');
  });

  it('shows a thumbnail of each page, the context over time, and what fills it', async () => {
    const { pages, dir } = await newestPack();
    const frame = await gallery();
    await eventually(async () => {
      const widths = await frame.locator('.thumbnail img').evaluateAll((all) => all.map((one) => one.naturalWidth));
      assert.deepEqual(widths, Array(pages.length).fill(256));
    });
    assert.equal(fs.readdirSync(path.join(dir, 'pages')).length, 2 * pages.length);
    await shows(gallery, '.chart', /Latest\s+150,000 of 258,400[^]*1 compaction/);
    await shows(gallery, '[aria-label="Before the pack"]', /150,000 tokens[^]*Your messages/);
    await shows(gallery, '[aria-label="After the pack"]', /~[\d,]+ tokens[^]*State[^]*Pages/);
  });

  it('shows what is kept and left out, and packs again at another budget', async () => {
    const frame = await viewer();
    await shows(viewer, '.sizes', /lean[^]*20,672[^]*balanced[^]*51,680[^]*full[^]*103,360/i);
    await frame.getByLabel('A budget in tokens').fill('12');
    await frame.getByRole('button', { name: 'Set Budget' }).click();
    await editor.notification('"12" is not a budget');
    await editor.clearNotifications();

    await frame.getByRole('radio', { name: /lean/i }).click();
    await shows(viewer, 'h1', 'of a budget of 20,672');
    const settings = fs.readFileSync(path.join(editor.profile.userData, 'User', 'settings.json'), 'utf8');
    assert.equal(JSON.parse(settings)['packedin.budget'], 'lean');
    await frame.getByRole('button', { name: /^Left out/ }).click();
    await shows(viewer, '.row.event', 'Left out');
  });

  it('pins an event and a note, which then stand in the state', async () => {
    const frame = await viewer();
    const row = frame.locator('.row.event').last();
    const address = await row.locator('.link').innerText();
    await row.getByRole('button', { name: `Pin ${address}` }).click();
    await frame.getByLabel('A note to pin').fill(NOTE);
    await frame.getByLabel('A note to pin').press('Enter');
    await shows(viewer, '[aria-label=Pinned] ul', new RegExp(`${address}[^]*${NOTE}`));
    await frame.getByRole('button', { name: /^In the state/ }).click();
    await shows(viewer, '[aria-label="Kept and left out"] ul', new RegExp(`${address}\\s.*\\s.*\\sIn the state`));
    await openTab('State');
    await shows(viewer, '.document', new RegExp(`Note: ${NOTE}[^]*Pinned events[^]*@${address} `));
  });

  it('shows the state word for word, with markup as text', async () => {
    const frame = await viewer();
    await eventually(async () => {
      const handoff = fs.readFileSync((await newestPack()).handoffPath, 'utf8');
      const bodies = await frame.locator('.document pre').allTextContents();
      assert.equal(bodies.join('\n').trim(), handoff.replace(/\n?^## .* \[.*\]\n/gm, '').trim());
    });
    await shows(viewer, '.document', MARKUP);
    await shows(gallery, 'h1', MARKUP.slice(0, 40));
    for (const view of [frame, await gallery()]) assert.equal(await view.locator('#injected').count(), 0);
  });

  it('marks the hits of a search on the thumbnails, the page and its text', async () => {
    const query = 'Math.round(';
    const twins = (await newestPack()).pages.map(({ textPath }) => fs.readFileSync(textPath, 'utf8'));
    const count = twins.join('').split(query).length - 1;
    await (await gallery()).getByLabel('Search this pack').fill(query);
    await shows(gallery, '.hits', `${count} hits on the pages`);
    assert.ok((await (await gallery()).locator('.thumbnail .hit rect').count()) >= count);
    await (await gallery()).locator('.hit-row').nth(1).click();

    const frame = await viewer();
    await shows(viewer, '.search', `2 of ${count}`);
    await frame.locator('.current rect').first().waitFor();
    await frame.getByRole('button', { name: 'Show as text' }).click();
    await shows(viewer, 'mark.current', query);
    await frame.getByRole('button', { name: 'Show as text' }).click();
    await (await gallery()).getByLabel('Search this pack').fill('');
  });

  it('zooms with crisp pixels, and pans by dragging', async () => {
    await (await gallery()).getByRole('button', { name: /^Page 1,/ }).click();
    const frame = await viewer();
    await frame.getByRole('button', { name: 'Zoom in' }).click();
    const image = frame.locator('.sheet img');
    await eventually(async () => {
      const drawn = await image.evaluate((one) => [one.naturalWidth, one.width, getComputedStyle(one).imageRendering]);
      assert.deepEqual(drawn, [2048, 4096, 'pixelated']);
    });
    const scrolled = () => frame.locator('.frame').evaluate((one) => one.scrollLeft);
    const [before, { x, y }] = [await scrolled(), await frame.locator('.frame').boundingBox()];
    await editor.page.mouse.move(x + 300, y + 200);
    await editor.page.mouse.down();
    await editor.page.mouse.move(x + 180, y + 200, { steps: 3 });
    await editor.page.mouse.up();
    await eventually(async () => assert.equal(await scrolled(), before + 120));
    await frame.getByTitle('Actual pixels').click();
  });

  it('says what a run of text is, and leads to its event, its rollout line and its file', async () => {
    const pack = await newestPack();
    const twin = fs.readFileSync(pack.pages[0].textPath, 'utf8');
    const [, address, file] = /@(a\d+) run: sed -n \S+ (\S+)/.exec(twin);
    const run = (await readPackRuns(pack))[0].find((one) => one.address === address);
    const position = { x: run.x + run.width / 2, y: run.y + run.height / 2 };
    const sheet = (await viewer()).locator('.sheet');
    await sheet.hover({ position });
    await shows(viewer, '[role=tooltip]', new RegExp(`Command ${address}\\s+sed -n \\S+ ${file}`));
    await sheet.click({ position });
    await editor.editorText(new RegExp(`@${address} run .*\\nsed -n`));
    const colours = await editor.page
      .locator('.view-line', { hasText: `@${address}` })
      .evaluate((line) => new Set([...line.querySelectorAll('[class^=mtk]')].map((one) => one.className)).size);
    assert.ok(colours >= 3);

    await lens(file).first().click();
    await editor.page.locator('.tab.active', { hasText: path.basename(file) }).waitFor();
    await editor.page.locator('.tab', { hasText: 'Archive' }).click();
    await lens(`Rollout line ${address.slice(1)}`).click();
    await editor.editorText(/\/\/ Line \d+ of[^]*"type": "function_call"/);
    await closeOtherEditors();
  });

  it('opens an event by keyboard, read-only and with an outline', async () => {
    const runs = (await readPackRuns(await newestPack()))[0];
    const [, second] = new Set(runs.map((run) => run.address));
    const frame = (await viewer()).locator('.frame');
    for (const key of ['Escape', 'ArrowDown', 'ArrowDown']) await frame.press(key);
    await shows(viewer, '.footer', second);
    await frame.press('Enter');
    await editor.editorText(`@${second} `);
    await editor.page.keyboard.type('x');
    await editor.page.getByText('Cannot edit in read-only editor').first().waitFor();
    await editor.runCommand('Go to Symbol in Editor...');
    await editor.page.keyboard.type('Some totals');
    await editor.pick('Some totals are a cent off');
    await editor.editorText(/@a\d+ user .*\nSome totals are a cent off/);
    await closeOtherEditors();
  });

  it('opens the live session, also after it has grown', async () => {
    await editor.runCommand('PackedIn: Open Transcript');
    await editor.editorText('Read.');
    const turn = rollout({ cwd: sample.cwd }).user('One more thing.').answer('It is done.').count(151_000);
    fs.appendFileSync(sessionPath, `${turn.lines.slice(1).join('\n')}\n`);
    await editor.runCommand('PackedIn: Open Transcript');
    await editor.editorText('It is done.');
    await closeOtherEditors();
  });

  it('follows a handoff to the new thread, with both ACKs and the pins', async () => {
    await handOff(sessionPath, { budget: 'lean' });
    await shows(gallery, '[aria-label=Checks]', /ACK 1, the pixels: passed[^]*16 of 16[^]*ACK 2, the state: passed/);
    await shows(gallery, '.mark-legend', /1 compaction\s+1 handoff/);
    await editor.runCommand('PackedIn: Pin a Note...');
    await editor.answer('every later pack', 'Ship on Monday');
    await editor.runCommand('PackedIn: Review What Is Kept');
    await shows(gallery, 'h1', 'Draft');
    await openTab('State');
    await shows(viewer, '.document', new RegExp(`Note: ${NOTE}\\s+Note: Ship on Monday`));
  });

  it('still shows the archive when the rollout is gone', async () => {
    fs.rmSync(sessionPath);
    await (await viewer()).locator('section', { hasText: 'Requests' }).locator('.link').first().click();
    await editor.editorText('Some totals are a cent off');
    await lens('Rollout line').first().click();
    await editor.notification(/rollout .* is gone.*archive/);
  });
});
