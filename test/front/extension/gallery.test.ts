import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listPacks, readPackRuns } from '../../../src/core/pack/store';
import { readSession } from '../../../src/agents/shared/history/read';
import { packSession } from '../../../src/features/pack/pack-session';
import { saveRestore } from '../../../src/features/restore/records';
import { readRestoreSize } from '../../../src/features/restore/settings';
import { writeSampleSession } from '../../../src/features/sample/sample-session';
import { asZstd } from '../../harness/zstd';
import { startScene } from '../../features/handoff/scene';
import { claudeLog } from '../../harness/claude-log-builder';
import { useEditor } from '../../harness/editor';
import { eventually } from '../../harness/eventually';
import { scratchFolder } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { readingModel } from '../../harness/stand-in-reader';
import { story } from '../../harness/story';
import { galleryStepsIn } from './gallery-steps';

/** This handoff packs and verifies twice. */
const HANDOFF_TIMEOUT_MS = 180_000;
const MARKUP = '<img src=x id=injected> [run](command:workbench.action.showCommands) <b id=injected>now</b>';
const PRINTED_MARKUP = '<img src=y id=injected> <a href="command:workbench.action.showCommands">printed</a>';
const LINK_AS_FILE = '[run](command:workbench.action.showCommands).txt';
const ONLY_ON_DISK = 'export const reformattedOnDisk = true;';
const NOTE = 'The audit is on Friday <b id=injected>';

describe('the gallery, jump to source and review', () => {
  let codex, sample, sessionPath, pinnedAddress;
  const editor = useEditor(async () => {
    sample = await writeSampleSession(scratchFolder('sample'), { tokens: 130_000 });
    codex = await startScene({ project: sample.cwd });
    const name = JSON.stringify({ id: sample.threadId, thread_name: MARKUP });
    fs.writeFileSync(path.join(codex.home, 'session_index.jsonl'), `${name}\n`);
    // As TypeScript, a file of the sample would start the language server, which costs more than the rest of a test.
    const settings = {
      'packedin.autopilot': 'off',
      'packedin.drafts': false,
      'files.associations': { '*.ts': 'plaintext' },
    };
    return { folder: sample.cwd, env: codex.env, settings };
  });
  after(() => codex.stop());

  const { gallery, viewer, shows, openTab, closeTranscript, follow, assertCursorAt, clickOnPage, focused, hasFocus } =
    galleryStepsIn(editor);
  const newestPack = async () => (await listPacks())[0];

  const step = story();

  step('offers the sample without a session, and a preview with one', async () => {
    await editor.openSideBar();
    await (await editor.webview('.empty')).getByRole('button', { name: 'Show a Sample' }).waitFor();

    const fees = Array.from({ length: 90 }, (_, index) => `export const fee${index} = ${index};\n`).join('');
    fs.writeFileSync(path.join(sample.cwd, 'fees.ts'), fees.replace('export const fee70 = 70;', ONLY_ON_DISK));
    const ending = rollout({ cwd: sample.cwd })
      .compact()
      .command('cat fees.ts', fees)
      .patch('*** Update File: fees.ts\n@@\n-export const fee70 = 70;\n+export const fee70 = 71;')
      .command("sed -i 's/fee70 = 71/reformatted''OnDisk = true/' fees.ts")
      .user(MARKUP)
      .command(`cat '${LINK_AS_FILE}'`, PRINTED_MARKUP)
      .answer('Read.')
      .count(150_000);
    sessionPath = path.join(codex.home, 'sessions', '2026', '01', '12', path.basename(sample.path));
    fs.mkdirSync(path.dirname(sessionPath), { recursive: true });
    fs.writeFileSync(sessionPath, `${fs.readFileSync(sample.path)}${ending.lines.slice(1).join('\n')}\n`);
    await (await editor.webview('.empty')).getByRole('button', { name: 'Preview a Pack' }).click();
    await shows(viewer, 'h1', 'of at most 51,680');
  });

  step('shows a thumbnail of each page, the context over time, and what fills it', async () => {
    const { pages, dir } = await newestPack();
    const frame = await gallery();
    await eventually(async () => {
      const widths = await frame.locator('.thumbnail img').evaluateAll((all) => all.map((one) => one.naturalWidth));
      assert.deepEqual(widths, Array(pages.length).fill(256));
    });
    assert.equal(fs.readdirSync(path.join(dir, 'pages')).length, 2 * pages.length);
    await shows(gallery, '.chart', /Latest\s+150,000 of 258,400[^]*1 compaction/);
    await shows(gallery, '[aria-label="Before the pack"]', /150,000 tokens[^]*Your messages/);
    await shows(gallery, '[aria-label="After the pack"]', /~[\d,]+ tokens[^]*Briefing[^]*Pages/);
  });

  step('shows what is kept and left out, and packs again at another budget', async () => {
    const frame = await viewer();
    await shows(viewer, '.sizes', /lean[^]*20,672[^]*balanced[^]*51,680[^]*full[^]*103,360/i);
    await frame.getByLabel('A budget in tokens').fill('12');
    await frame.getByRole('button', { name: 'Set Budget' }).click();
    await editor.notification('"12" is not a budget');
    await frame.getByLabel('A budget in tokens').fill('900k');
    await frame.getByRole('button', { name: 'Set Budget' }).click();
    await editor.notification('900,000 tokens do not fit');
    await editor.clearNotifications();

    await frame.getByRole('radio', { name: /lean/i }).click();
    await shows(viewer, 'h1', 'of at most 20,672');
    const settings = fs.readFileSync(path.join(editor.profile.userData, 'User', 'settings.json'), 'utf8');
    assert.deepEqual([JSON.parse(settings)['packedin.budget'], await readRestoreSize()], ['lean', 'lean']);
    await frame.getByRole('button', { name: /^Left out/ }).click();
    await eventually(async () => {
      assert.deepEqual([...new Set(await frame.locator('.fate').allInnerTexts())], ['Left out']);
    });
  });

  step('pins an event and a note, which then stand in the briefing', async () => {
    const frame = await viewer();
    const address = await frame.locator('.row.event .link').last().innerText();
    await frame.getByRole('button', { name: `Pin ${address}`, exact: true }).click();
    pinnedAddress = address;
    await frame.getByLabel('A note to pin').fill('x'.repeat(40_001));
    await frame.getByLabel('A note to pin').press('Enter');
    await editor.notification('a pin holds at most');
    assert.equal((await frame.getByLabel('A note to pin').inputValue()).length, 40_001);
    await editor.clearNotifications();
    await frame.getByLabel('A note to pin').fill(NOTE);
    await frame.getByLabel('A note to pin').press('Enter');
    await shows(viewer, '[aria-label=Pinned] ul', new RegExp(`${address}[^]*${NOTE}`));
    await eventually(async () => assert.equal(await frame.getByLabel('A note to pin').inputValue(), ''));
    await frame.getByRole('button', { name: /^In the briefing/ }).click();
    await shows(viewer, '[aria-label="Kept and left out"] ul', new RegExp(`${address}\\s.*\\s.*\\sIn the briefing`));
    await openTab('Briefing');
    await shows(viewer, '.document', new RegExp(`Note: ${NOTE}[^]*Pinned events[^]*@${address} `));
  });

  step('shows the briefing word for word', async () => {
    const frame = await viewer();
    await eventually(async () => {
      const handoff = fs.readFileSync((await newestPack()).handoffPath, 'utf8');
      const bodies = await frame.locator('.document pre').allTextContents();
      assert.equal(bodies.join('\n').trim(), handoff.replace(/\n?^## .* \[.*\]\n/gm, '').trim());
    });
  });

  step("shows a session's markup as text, wherever it appears", async () => {
    const [sideBar, frame] = [await gallery(), await viewer()];
    const assertIsText = async (selector, expected) => {
      await shows(viewer, selector, expected);
      for (const view of [sideBar, frame]) assert.equal(await view.locator('#injected, a').count(), 0);
    };
    await shows(gallery, 'h1', MARKUP.slice(0, 40));
    await assertIsText('.document', MARKUP);

    await sideBar.getByLabel('Search this pack').fill('id=injected');
    await shows(gallery, '.hits', 'img src=y id=injected>');
    await sideBar.locator('.hits .list-row', { hasText: 'src=y' }).first().click();
    await eventually(async () => {
      const { x, y } = await frame.locator('.current rect').first().boundingBox();
      await editor.page.mouse.move(x + 4, y + 4, { steps: 2 });
      await frame.getByRole('tooltip').waitFor({ timeout: 2000 });
    });
    await assertIsText('[role=tooltip]', '[run](command:');
    await frame.getByRole('button', { name: 'Show as text' }).click();
    await assertIsText('.document', PRINTED_MARKUP);
    await frame.getByRole('button', { name: 'Show as text' }).click();

    await openTab('Review');
    await frame.getByLabel('Filter events').fill('id=injected');
    await eventually(async () => assert.equal(await frame.locator('.row.event').count(), 2));
    await assertIsText('[aria-label="Kept and left out"] ul', MARKUP);
  });

  step("makes no link of a file's name in a notification", async () => {
    const output = (await viewer()).locator('.row.event', { hasText: LINK_AS_FILE }).locator('.link');
    const address = await output.innerText();
    await output.click();
    await editor.editorText(`@${address} `);
    const frame = await viewer();
    assert.ok((await frame.evaluate(() => innerWidth)) < 520, 'The transcript takes half of the width.');
    await frame.locator('.row.event .kind', { hasText: 'Output' }).waitFor();
    await follow(address, 'showCommands).txt');
    assert.match(await editor.notification('is no longer there'), /command:workbench/);
    assert.equal(await editor.page.locator('.notification-list-item-message a').count(), 0);
    await editor.clearNotifications();
    await closeTranscript();
  });

  step("jumps only once VS Code has noticed the viewer's focus, so the transcript's group stays active", async () => {
    const frame = await viewer();
    const output = frame.locator('.row.event', { hasText: LINK_AS_FILE }).locator('.link');
    await output.click();
    await editor.editorText('src=y');
    await editor.page.evaluate(`
      window.activated = [];
      for (const [index, group] of document.querySelectorAll('.editor-group-container').entries()) {
        const note = () => group.matches('.active') && activated.at(-1) !== index && activated.push(index);
        new MutationObserver(note).observe(group, { attributeFilter: ['class'] });
      }
    `);
    // A quick jump slips between two of VS Code's looks at the focus only now and then.
    for (let jumps = 0; jumps < 8; jumps++) {
      // By then it has seen that the focus left.
      await frame.evaluate('new Promise((resolve) => setTimeout(resolve, 300))');
      await output.click();
      await eventually(async () => assert.deepEqual(await editor.page.evaluate('activated.slice(-2)'), [0, 1]));
      await editor.page.evaluate('activated = []');
    }
    await closeTranscript();
  });

  step('would neither run nor load markup that did get into a view', async () => {
    const smuggled = `<img src="http://127.0.0.1:${new URL(codex.standIn.url).port}/x" onerror="window.ran = true" style="top: 0">`;
    for (const frame of [await gallery(), await viewer()]) {
      await frame.evaluate(`
        window.refused = new Set();
        addEventListener('securitypolicyviolation', (event) => refused.add(event.effectiveDirective));
        document.createElement('div').innerHTML = ${JSON.stringify(smuggled)};
      `);
      await eventually(async () => {
        assert.deepEqual(await frame.evaluate('[...refused].sort()'), ['img-src', 'script-src-attr', 'style-src-attr']);
      });
      assert.equal(await frame.evaluate('window.ran'), undefined);
    }
  });

  step('marks the hits of a search on the thumbnails, the page and its text', async () => {
    const query = 'parseCents(';
    const twins = (await newestPack()).pages.map(({ textPath }) => fs.readFileSync(textPath, 'utf8'));
    const count = twins.join('').split(query).length - 1;
    await (await gallery()).getByLabel('Search this pack').fill(query);
    await shows(gallery, '.hits', `${count} hits on the pages`);
    const marks = await (await gallery()).locator('.thumbnail .hit rect').count();
    assert.ok(count > 1 && marks >= count, `${marks} marks for ${count} hits`);
    await (await gallery()).locator('.hits .list-row').nth(1).click();

    const frame = await viewer();
    await shows(viewer, '.search', '2 of ');
    await frame.locator('.current rect').first().waitFor();
    await frame.getByRole('button', { name: 'Show as text' }).click();
    await shows(viewer, 'mark.current', query);
    await (await gallery()).locator('.hits .list-row').first().click();
    await shows(viewer, '.search', '1 of ');
    await hasFocus('MARK');
    await editor.page.keyboard.press('Enter');
    await assertCursorAt(query);
    await closeTranscript();
    await frame.getByRole('button', { name: 'Show as text' }).click();
    await (await gallery()).getByLabel('Search this pack').fill('');
  });

  step('gives each page as text', async () => {
    const frame = await viewer();
    await (await gallery()).getByRole('button', { name: /^Page 1:/ }).click();
    await shows(viewer, '.toolbar', 'Page 1 of');
    await frame.getByRole('button', { name: 'Show as text' }).click();
    const words = (text) => text.replace(/^@a\d+ continued: /, '').replace(/\s+/g, '');
    for (const [index, { textPath }] of (await newestPack()).pages.entries()) {
      if (index > 0) await frame.getByRole('button', { name: 'Next page' }).click();
      const shown = await frame.getByLabel(`Page ${index + 1} as text`).textContent();
      assert.equal(words(shown), words(fs.readFileSync(textPath, 'utf8')));
    }
    assert.equal(await focused(), 'Next page');
    await frame.getByRole('button', { name: 'Show as text' }).click();
  });

  step('zooms with crisp pixels, and pans by dragging', async () => {
    await (await gallery()).getByRole('button', { name: /^Page 1:/ }).click();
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

  step('says what a run of text is, and leads to its event, its rollout line and its file', async () => {
    const pack = await newestPack();
    const plainText = fs.readFileSync(pack.pages[0].textPath, 'utf8');
    const offset = plainText.indexOf('export const fee2 = 2;');
    const run = (await readPackRuns(pack))[0].find(({ start, end }) => start <= offset && offset < end);
    const [address, file] = [run.address, 'fees.ts'];
    const position = { x: run.x + run.width / 2, y: run.y + run.height / 2 };
    const sheet = (await viewer()).locator('.sheet');
    await sheet.hover({ position });
    await shows(viewer, '[role=tooltip]', new RegExp(`Output ${address}\\s+cat ${file}`));
    await sheet.click({ position });
    await editor.editorText(new RegExp(`@${address} out .*\\nexport const fee0`));
    await eventually(async () => {
      const tokens = editor.page.locator('.view-line', { hasText: `@${address} ` }).locator('[class^=mtk]');
      const colours = new Set(await tokens.evaluateAll((all) => all.map((one) => one.className)));
      assert.ok(colours.size >= 3, 'The address, the kind and the time each have a colour.');
    });

    await follow(address, file);
    await editor.page.locator('.tab.active', { hasText: path.basename(file) }).waitFor();
    await editor.page.locator('.tab', { hasText: 'Archive' }).click();
    await follow(address, 'Log line');
    await editor.editorText(/\/\/ Line \d+ of[^]*"type": "function_call_output"/);
    await closeTranscript();
  });

  step('opens an event by keyboard, read-only and with an outline', async () => {
    const runs = (await readPackRuns(await newestPack()))[0];
    const [, second] = new Set(runs.map((run) => run.address));
    await (await gallery()).getByRole('button', { name: /^Page 1:/ }).click();
    await hasFocus('Page 1. Up and Down');
    for (const key of ['Escape', 'ArrowDown', 'ArrowDown']) await editor.page.keyboard.press(key);
    await shows(viewer, '.footer', second);
    await editor.page.keyboard.press('Enter');
    await editor.editorText(`@${second} `);
    await editor.page.keyboard.type('x');
    await editor.page.getByText('Cannot edit in read-only editor').first().waitFor();
    await editor.runCommand('Go to Symbol in Editor...');
    await editor.page.keyboard.type('Some totals');
    await editor.pick('Some totals are a cent off');
    await editor.editorText(/@a\d+ user .*\nSome totals are a cent off/);
    // Closing it with a command would leave the focus on the status bar, from which the harness opens the palette.
    await editor.page
      .locator('.tab.active', { hasText: 'Archive' })
      .getByRole('button', { name: /^Close/ })
      .click();
  });

  step('pins by keyboard, and unpins from the transcript', async () => {
    const frame = await viewer();
    const address = await frame.locator('.footer .link').innerText();
    await hasFocus('Page 1. Up and Down');
    await editor.page.keyboard.press('Shift+P');
    await frame.getByRole('button', { name: `Pin ${address}`, pressed: true }).waitFor();
    await openTab('Briefing');
    await shows(viewer, '.document', `@${address} `);
    await frame.locator('section', { hasText: 'Pinned' }).getByRole('button', { name: address, exact: true }).click();
    await follow(address, 'Unpin');
    await eventually(async () => assert.ok(!(await frame.locator('.document').innerText()).includes(`@${address} `)));
    await closeTranscript();
  });

  step('puts the cursor on the text that was clicked, in the transcript or in the work tree', async () => {
    await clickOnPage('fee61 = 61');
    await assertCursorAt('fee61 = 61;');
    await closeTranscript();
    await (await viewer()).getByRole('button', { name: 'Show as text' }).click();
    await (await viewer()).locator('mark.current').scrollIntoViewIfNeeded();
    const { x, y, height } = await (await viewer()).locator('mark.current').boundingBox();
    await editor.page.mouse.click(x, y + 1.8 * height);
    await assertCursorAt('fee62 = 62;');
    await closeTranscript();
    await (await viewer()).getByRole('button', { name: 'Show as text' }).click();
    // The command that wrote the line may be on the page too, but without the next one.
    await clickOnPage('reformattedOnDisk = true; export');
    await editor.page.locator('.tab.active', { hasText: 'fees.ts' }).waitFor();
    await assertCursorAt('reformattedOnDisk = true;');
    await closeTranscript();
  });

  step('opens a file at its place on the page', async () => {
    const { pages } = (await newestPack()).manifest;
    const index = pages.findIndex(({ subjects }) => subjects.some((subject) => subject.path === 'fees.ts'));
    const { x, y } = pages[index].subjects.find((subject) => subject.path === 'fees.ts');
    const sideBar = await gallery();
    await sideBar.getByLabel('Search this pack').fill('');
    await sideBar.getByRole('button', { name: /^Show all/ }).click();
    await sideBar.locator('.files .list-row', { hasText: 'fees.ts' }).click();
    await sideBar.getByRole('button', { name: 'Show fewer' }).click();
    await shows(viewer, '.toolbar', `Page ${index + 1} of`);
    await (await viewer()).locator(`.current rect[x="${x}"][y="${y}"]`).waitFor();
  });

  step("finds the briefing's text from the viewer, and what came after the pack in the whole history", async () => {
    await (await viewer()).getByLabel('Search this pack').fill('audit is on Friday');
    await shows(viewer, '[aria-label=Briefing] mark.current', 'audit is on Friday');
    await (await viewer()).getByLabel('Search this pack').fill('');

    const later = rollout({ cwd: sample.cwd }).command('make', `${'compiling\n'.repeat(200)}found a walrus`);
    fs.appendFileSync(sessionPath, `${later.lines.slice(1).join('\n')}\n`);
    await (await gallery()).getByLabel('Search this pack').fill('walrus');
    await (await gallery()).getByRole('button', { name: 'Search the whole history' }).click();
    await editor.pick('found a walrus');
    await assertCursorAt('walrus');
    await closeTranscript();
    await (await gallery()).getByLabel('Search this pack').fill('');
  });

  step('marks a pin that the pack lacks, and keeps the focus when it is unpinned', async () => {
    await editor.runCommand('View: Close All Editors');
    await editor.runCommand('PackedIn: Pin a Note...');
    await editor.answer('every later pack', 'Too late for this pack');
    await (await gallery()).getByRole('button', { name: 'Review' }).click();
    await shows(viewer, '.row.pin:last-child', /Too late for this pack\s+Not in this pack/);
    await (await viewer()).locator('.row.pin:last-child').getByRole('button', { name: 'Unpin note' }).press('Enter');
    await eventually(async () => assert.equal(await (await viewer()).locator('.row.pin').count(), 2));
    assert.equal(await focused(), 'Unpin note');
  });

  step('marks a restore on the chart, and shows the pack that it sent with its check', async () => {
    const { id, manifest } = await packSession({ sessionPath, budget: 12_000, reader: 'same-thread' });
    const { address, time } = (await readSession(sessionPath)).events.find(({ kind }) => kind === 'compaction');
    const sent = { packId: id, tokens: manifest.tokens.total, pages: manifest.pages.length };
    await saveRestore({ threadId: sample.threadId, time, compactionAddress: address, outcome: 'verified', ...sent });
    const turn = rollout({ cwd: sample.cwd }).user('Go on.').answer('Gone on.').count(150_500);
    fs.appendFileSync(sessionPath, `${turn.lines.slice(1).join('\n')}\n`);
    await shows(gallery, '.mark-legend', /1 compaction\s+1 restore/);
    await shows(gallery, '[aria-label=Checks]', /Restored .* verified/);
    await shows(viewer, 'h1', 'of at most 12,000');
  });

  step('warns of pins that a restore cannot hold, and leaves a draft for the next restore', async () => {
    const frame = await viewer();
    for (const word of ['first', 'second']) {
      await frame.getByLabel('A note to pin').fill(`Keep the ${word} ledger whole. `.repeat(900));
      await frame.getByLabel('A note to pin').press('Enter');
      await shows(viewer, '[aria-label=Pinned] ul', `Keep the ${word}`);
      await eventually(async () => assert.equal(await frame.getByLabel('A note to pin').inputValue(), ''));
    }
    await editor.notification('a lean restore has room for');
    await shows(viewer, '[aria-label=Pinned]', 'a lean restore has room for');
    for (const word of ['first', 'second'])
      await frame
        .locator('.row.pin', { hasText: `Keep the ${word}` })
        .getByRole('button')
        .click();
    await eventually(async () => assert.equal(await frame.locator('.row.pin').count(), 2));
    await shows(viewer, '.summary', 'Not sent');
    await editor.clearNotifications();

    const { id } = await packSession({ sessionPath, budget: 11_000, reader: 'same-thread' });
    const time = new Date().toISOString();
    await saveRestore({ threadId: sample.threadId, time, outcome: 'verified', packId: id, tokens: 9000, pages: 1 });
    await shows(viewer, '.summary', /of at most 11,000\s+Sent by a restore/);
    await (await gallery()).getByRole('button', { name: /^restored .* verified$/ }).click();
    await shows(viewer, 'h1', 'of at most 12,000');
  });

  step('opens the moment that is picked on the chart', async () => {
    const plot = (await gallery()).getByRole('slider', { name: /^Context use/ });
    await plot.press('Home');
    const [, address] = /At (a\d+)/.exec(await shows(gallery, '.chart', /At a\d+/));
    await plot.press('Enter');
    await editor.editorText(`@${address} `);
    await closeTranscript();
  });

  step('opens the live session at its latest request, also after it has grown', async () => {
    await editor.runCommand('PackedIn: Open Transcript');
    await editor.editorText(/^\s*@a\d+ user .*\nGo on\.[^]*Gone on\./);
    const turn = rollout({ cwd: sample.cwd }).user('One more thing.').answer('It is done.').count(151_000);
    fs.appendFileSync(sessionPath, `${turn.lines.slice(1).join('\n')}\n`);
    await editor.runCommand('PackedIn: Open Transcript');
    await editor.editorText('It is done.');
    await closeTranscript();
  });

  step('hands off from the review without a question, and shows both checks and a density that failed', async () => {
    codex.standIn.handle(readingModel({ densities: ['large'] }));
    await openTab('Review');
    await (await viewer()).getByRole('button', { name: 'Pack & Continue' }).click();
    // It comes first, since it may be gone by the time the gallery has been read.
    await eventually(() => editor.notification(/The new thread .* is verified/), HANDOFF_TIMEOUT_MS);
    await shows(gallery, 'h1', 'Verified');
    await shows(gallery, '[aria-label=Checks]', 'Check of the pages: failed at the standard density');
    await shows(
      gallery,
      '[aria-label=Checks]',
      /Check of the pages: passed[^]*16 of 16[^]*Check of the briefing: passed/,
    );
    await shows(gallery, '.mark-legend', /1 compaction\s+1 restore\s+1 handoff/);
    await editor.clearNotifications();
    await editor.runCommand('View: Toggle Panel Visibility');
  });

  step("keeps the pins in the new thread's pack", async () => {
    await editor.runCommand('PackedIn: Pin a Note...');
    await editor.answer('every later pack', 'Ship on Monday');
    await editor.runCommand('PackedIn: Review What Is Kept');
    await shows(gallery, 'h1', 'Draft');
    await shows(viewer, '[aria-label=Pinned]', 'Ship on Monday');
    await openTab('Briefing');
    await shows(viewer, '.document', new RegExp(`Note: ${NOTE}\\s+Note: Ship on Monday[^]*@${pinnedAddress} `));
    assert.notEqual((await newestPack()).manifest.threadId, sample.threadId);
  });

  step('finds the rollout once it is archived and compressed, and shows the archive once it is gone', async () => {
    const archived = path.join(codex.home, 'archived_sessions', `${path.basename(sessionPath)}.zst`);
    fs.mkdirSync(path.dirname(archived), { recursive: true });
    fs.writeFileSync(archived, asZstd(fs.readFileSync(sessionPath)));
    fs.rmSync(sessionPath);
    const request = (await viewer()).locator('section', { hasText: 'Some totals are' }).locator('.link').first();
    const address = await request.innerText();
    await request.click();
    await follow(address, 'Log line');
    await editor.editorText(/archived_sessions[^]*Some totals are a cent off/);
    await closeTranscript();

    fs.rmSync(archived);
    await request.click();
    await editor.editorText('Some totals are a cent off');
    await follow(address, 'Log line');
    await editor.notification(/log .* is gone.*archive/);
  });

  step("shows Claude Code's pages in their own shape, and leads to an attached file's text", async () => {
    await editor.clearNotifications();
    await editor.runCommand('View: Close All Editors');
    const content = Array.from({ length: 900 }, (_, index) => `export const toll${index} = ${index};`).join('\n');
    claudeLog({ cwd: sample.cwd, model: 'claude-sonnet-4-5', startMs: Date.now() })
      .user('Lower the tolls.')
      .attach({ type: 'file', filename: path.join(sample.cwd, 'tolls.ts'), content: { file: { content } } })
      .answer('Lowered.')
      .writeToHome();
    await editor.chooseFromMenu('Lower the tolls', 'Pin Session to Gauge');
    await (await editor.webview('.empty')).getByRole('button', { name: 'Preview a Pack' }).click();
    await shows(gallery, 'h1', 'Lower the tolls');
    const { width, height } = await (await gallery()).locator('.paper').first().boundingBox();
    assert.equal(Math.round(width / height), 2);
    await clickOnPage('toll61 = 61');
    await assertCursorAt('toll61 = 61;');
  });
});
