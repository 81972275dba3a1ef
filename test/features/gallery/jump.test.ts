import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listPacks } from '../../../src/core/pack/store';
import { findPackToShow } from '../../../src/features/gallery/current-pack';
import { findOrigin } from '../../../src/features/gallery/jump';
import { readPage, readThumbnails } from '../../../src/features/gallery/pages';
import { reviewEvents } from '../../../src/features/gallery/review';
import { searchPack } from '../../../src/features/gallery/search';
import { packSession } from '../../../src/features/pack/pack-session';
import { locateEvent, readPart } from '../../../src/features/transcript/parts';
import { claudeLog } from '../../harness/claude-log-builder';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { restoreMachine } from '../../released/machine';

const functions = (name, count) =>
  Array.from({ length: count }, (_, index) => `function ${name}${index}() {\n    return rate * ${index};\n}\n`).join(
    '',
  );

/** Clicks the first letter of a query's first hit on the pages. */
async function click(packId, query) {
  const hit = (await searchPack({ packId, query })).hits.find((one) => one.tab === 'pages');
  assert.ok(hit, `No page has ${query}.`);
  return findOrigin({ packId, page: hit.page, at: { x: hit.boxes[0].x + 1, y: hit.boxes[0].y + 1 } });
}

/** What follows the cursor in the transcript, and the entry in which it is. */
async function textAtCursor(packId, origin) {
  const { target, ...place } = await locateEvent({ source: { packId }, spot: origin.spot });
  const { text, entries } = await readPart(place);
  const { label, line } = entries[target.index];
  return [label, text.split('\n')[line + target.position.line].slice(target.position.column)];
}

describe('jumping from a page', () => {
  describe('of a session that read, patched and reformatted files', () => {
    let packId, project;
    before(async () => {
      useFreshHomes();
      project = scratchFolder();
      const [rates, fees] = [functions('rate', 300), functions('fee', 200)];
      fs.writeFileSync(path.join(project, 'rates.js'), rates.replace('rate * 250;', 'patchedRate;'));
      fs.writeFileSync(path.join(project, 'fees.js'), fees.replace('rate * 150;', 'formattedFee;'));
      const session = rollout({ cwd: project })
        .user('Mend the rates.')
        .command('cat rates.js', rates)
        .command('cat fees.js', fees)
        .command("sed -i 's/rate . 150/formatted''Fee/' fees.js")
        .patch(
          '*** Update File: rates.js\n@@\n function rate250() {\n-    return rate * 250;\n+    return patchedRate;\n }',
        )
        .command('npx prettier --write fees.js', 'fees.js 12ms')
        .answer('Mended.');
      packId = (await packSession({ sessionPath: session.write() })).id;
    });

    it('lands on the very character, far down an output or in the patch that wrote it', async () => {
      assert.deepEqual(await textAtCursor(packId, await click(packId, 'rate * 123;')), ['out', 'rate * 123;']);
      assert.deepEqual(await textAtCursor(packId, await click(packId, 'rate299')), ['out', 'rate299() {']);
      assert.deepEqual(await textAtCursor(packId, await click(packId, 'patchedRate')), ['patch', 'patchedRate;']);
    });

    it('opens text from the work tree in its file, also after lines were added above it', async () => {
      const file = path.join(project, 'fees.js');
      assert.deepEqual(await click(packId, 'formattedFee;'), { file, position: { line: 451, column: 11 } });
      fs.writeFileSync(file, `// One\n// Two\n${fs.readFileSync(file, 'utf8')}`);
      assert.deepEqual(await click(packId, 'formattedFee;'), { file, position: { line: 453, column: 11 } });
    });

    it('has nothing to open for a blank place', async () => {
      assert.equal(await findOrigin({ packId, page: 1, at: { x: 5, y: 9000 } }), null);
    });

    it('names pages by subject, and lists each file with the place where it starts', async () => {
      const { pages, files } = (await findPackToShow({ chosenId: packId })).view;
      assert.match(pages[0].subjects, /^conversation a\d+-a\d+; \w+\.js 1-/);
      assert.match(pages[0].caption, /^(rates|fees)\.js$/);
      assert.deepEqual(files.map((file) => `${file.path} ${file.form}`).sort(), [
        'fees.js work-tree',
        'rates.js current',
      ]);
      for (const { path: name, start } of files) {
        const { text, runs } = await readPage({ packId, number: start.page });
        assert.ok(text.slice(start.offset).split('\n')[0].includes(name));
        assert.ok(runs.some(({ x, y, start: offset }) => x === start.x && y === start.y && offset === start.offset));
      }
    });
  });

  describe("of Claude Code's session", () => {
    let packId;
    before(async () => {
      useFreshHomes();
      const request = `Mend the rates.\n\n  Start with the walrus table.\n${'Then go on with the rest. '.repeat(8)}`;
      const session = claudeLog()
        .user(request)
        .attach({
          type: 'file',
          filename: '/work/shop/rates.js',
          content: { file: { content: functions('rate', 600) } },
        })
        .tool('Agent', { description: 'Review', prompt: 'Look.' }, 'Two faults.\nOne is the narwhal.', {
          toolUseResult: { agentId: 'b1' },
        })
        .tool(
          'Bash',
          { command: 'make' },
          "The user doesn't want to proceed with this tool use. The tool use was rejected. To tell you how to proceed, the user said:\nUse the otter build.",
          { isError: true },
        )
        .answer('Mended.');
      packId = (await packSession({ sessionPath: session.write(), budget: 'full' })).id;
    });
    const landing = async (query) => textAtCursor(packId, await click(packId, query));

    it('lands on the clicked line of a message that the page shows on one', async () => {
      assert.deepEqual(await landing('walrus'), ['user', 'walrus table.']);
    });

    it('tells apart the events of one address', async () => {
      assert.deepEqual(await landing('rate * 123;'), ['out', 'rate * 123;']);
      assert.deepEqual(await landing('Attached rates'), ['tool', 'Attached rates.js']);
      assert.deepEqual(await landing('narwhal'), ['subagent', 'narwhal.']);
      assert.deepEqual(await landing('otter'), ['user', 'otter build.']);
      const kindsAtFile = (views) => views.filter(({ address }) => address === 'a2').map(({ kind }) => kind);
      assert.deepEqual(kindsAtFile((await readPage({ packId, number: 1 })).sources), ['Tool call', 'Output']);
      const { events } = await reviewEvents({ packId, query: '', limit: 100 });
      assert.deepEqual(kindsAtFile(events), ['Output', 'Tool call']);
    });
  });

  it('names files from the folder in which the session worked, as the briefing does', async () => {
    useFreshHomes();
    const inTree = (cmd) => ({ cmd, workdir: '/home/dev/branch' });
    const session = rollout()
      .user('Mend the rates.')
      .tool('exec_command', inTree('cat src/rates.js'), functions('rate', 400))
      .patch('*** Update File: /home/dev/branch/src/rates.js\n@@\n-    return rate * 250;\n+    return 0;');
    const { id } = await packSession({ sessionPath: session.write(), budget: 'full' });
    const { files, pages } = (await findPackToShow({ chosenId: id })).view;
    assert.equal(files[0].path, 'src/rates.js');
    assert.match(pages[0].subjects, /; src\/rates\.js /);
    assert.doesNotMatch(pages[0].subjects, /home/);
  });

  it('of the released format finds the line by its text', async () => {
    restoreMachine('0.1.0');
    const [{ id: packId }] = await listPacks();
    const { pages, files } = (await findPackToShow({ chosenId: packId })).view;
    assert.match(pages[0].subjects, /^a\d+-a\d+/);
    assert.deepEqual(files, []);
    assert.match((await readThumbnails({ packId }))[0], /^data:image\/png/);
    const [label, text] = await textAtCursor(packId, await click(packId, 'clearing account'));
    assert.deepEqual([label, text.slice(0, 16)], ['out', 'clearing account']);
  });
});
