import assert from 'node:assert/strict';
import fs from 'node:fs';
import { GUIDE, project, serve, startSite } from '../../features/library/project';
import { writeDocx } from '../../features/library/real-tools';
import { useEditor } from '../../harness/editor';
import { eventually, eventuallyShows } from '../../harness/eventually';
import { useFreshHomes } from '../../harness/isolate';
import { story } from '../../harness/story';

const MOD = '.codex_library/mods/accessibility';

describe('the Library view', () => {
  const library = project({ 'docs/guide.md': GUIDE });
  const outside = project({ 'diary.md': 'The walrus keeps a diary.' });
  let site;
  before(async () => (site = await startSite()));
  after(() => site.close());
  const editor = useEditor(() => {
    useFreshHomes();
    return { folder: library.root, settings: { 'packedin.autopilot': 'off' } };
  });

  before(async () => {
    // A tree draws only the rows that fit, so the other views give up their room.
    await editor.openSideBar();
    await editor.view('Library').waitFor();
    const open = editor.page.locator('.sidebar .pane-header[aria-expanded="true"]');
    while ((await open.count()) > 0) await open.first().press('Enter');
  });

  const learns = (query, sources) => eventually(async () => assert.deepEqual(await library.sourcesOf(query), sources));
  const search = async (query) => {
    await editor.runCommand('PackedIn: Search the Library');
    await editor.answer('Ask a question', query);
    await editor.treeRow(query);
  };

  const step = story();

  step('learns a topic, after saying why a name will not do', async () => {
    await editor.runCommand('PackedIn: Learn a Topic');
    await editor.answer('What should the agent learn?', '../up');
    await editor.answer('cannot be the name of a topic', 'Accessibility');
    await editor.pick('Type a URL');
    await editor.answer('Naming it here is consent', 'docs');
    await editor.notification(/accessibility: 1 source, 3 passages/);
  });

  step('opens a passage at its line', async () => {
    await search('dialog focus');
    await (await editor.treeRow('Keyboard focus')).click();
    await editor.editorText('A dialog traps the focus');
    await editor.statusItem('Ln 11, Col 1');
  });

  step('follows the inbox and the referenced folder, and names a bad file', async () => {
    writeDocx('# Leave\n\nA sabbatical lasts eight weeks.', library.at(`${MOD}/inbox/leave.docx`));
    library.write(`${MOD}/inbox/torn.pdf`, '%PDF-1.7');
    await (await editor.treeRow(/accessibility.*2 sources, 1 problem/)).click();
    await editor.treeRow(/torn.pdf.*It is broken/);
    library.write('docs/more/birds.md', 'The pelican dives.');
    await learns('pelican', ['docs/more/birds.md']);
    fs.rmSync(library.at('docs/more'), { recursive: true });
    await editor.treeRow(/accessibility.*2 sources/);
    await learns('pelican', []);
    await search('sabbatical');
    await (await editor.treeRow(/leave.docx, line 3/)).click();
    await editor.editorText('A sabbatical lasts eight weeks.');
  });

  step("hands an original that is no text to the user's browser, since the window is remote", async () => {
    // Desktop VS Code would start the machine's own word processor.
    if (!editor.page.url().startsWith('http')) return;
    const downloads = [];
    // A browser without a viewer for a format saves the file, from a page that it closes at once.
    editor.page.on('download', (download) => downloads.push(download));
    editor.page.context().on('page', (page) => page.on('download', (download) => downloads.push(download)));
    await editor.chooseFromMenu(/leave.docx, line 3/, 'Open the Original');
    const download = await eventually(() => downloads[0] ?? assert.fail('The browser was given nothing.'));
    assert.equal(download.suggestedFilename(), 'leave.docx');
    assert.deepEqual(fs.readFileSync(await download.path()), fs.readFileSync(library.at(`${MOD}/inbox/leave.docx`)));
  });

  step('reads outside the project only after consent, and then watches there too', async () => {
    const diary = outside.at('diary.md');
    fs.appendFileSync(library.at(`${MOD}/inbox/references.md`), `${diary}\n`);
    const row = await editor.treeRow(/diary.md.*Needs your consent/);
    await editor.screenshot('library-view');
    await row.click();
    await editor.answerDialog(diary, 'Cancel');
    assert.deepEqual(await library.sourcesOf('walrus'), []);
    await row.click();
    await editor.answerDialog(diary, 'Allow');
    await learns('walrus', [diary]);
    outside.write('diary.md', 'The badger took it over.');
    await learns('badger', [diary]);
    await editor.treeRow(/diary.md.*badger/);
  });

  step('fetches only when asked, shows progress, and can be cancelled', async () => {
    const url = site.url('/otters');
    site.routes['/otters'] = serve('<p>An otter floats.');
    await editor.chooseFromMenu('accessibility', 'Add Sources');
    await editor.pick('Type a URL');
    await editor.answer('Naming it here is consent', url);
    await learns('otter', [url]);
    library.write(`${MOD}/inbox/late.md`, 'The heron waits.');
    await learns('heron', [`${MOD}/inbox/late.md`]);
    await editor.treeRow('late.md');
    assert.equal(site.requests.length, 1);

    site.routes['/otters'] = (_request, response) => response.write('<p>An otter never');
    await editor.runCommand('PackedIn: Update the Library');
    await editor.notification(`Fetching ${url}`);
    await editor.view('Library').hover();
    await editor.view('Library').getByRole('button', { name: "Cancel the Library's Update" }).click();
    await eventuallyShows(() => editor.view('Library').innerText(), 'The update was cancelled');
    assert.deepEqual(await library.sourcesOf('otter floats'), [url]);
  });

  step("leaves no mistyped path's error in the view, and removes a source and then the topic", async () => {
    await editor.chooseFromMenu('accessibility', 'Add Sources');
    await editor.pick('Type a URL');
    await editor.answer('Naming it here is consent', 'dcos');
    await editor.notification(/dcos does not exist/);
    assert.doesNotMatch(await editor.view('Library').innerText(), /does not exist/);
    await editor.letToastsThrough();
    await editor.chooseFromMenu('torn.pdf', 'Remove');
    await editor.notification(/are now in .codex_library.removed/);
    await editor.treeRowGone('torn.pdf');
    await editor.chooseFromMenu('guide.md', 'Remove');
    await editor.treeRowGone('guide.md');
    await learns('contrast', []);
    await editor.chooseFromMenu('accessibility', 'Remove');
    await editor.answerDialog('Remove the topic', 'Remove');
    await eventuallyShows(() => editor.view('Library').innerText(), 'Teach the agent a subject once');
    assert.equal(library.read('docs/guide.md'), GUIDE);
  });
});
