import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startBothAgents, usageLimits } from '../../harness/both-agents';
import { useEditor } from '../../harness/editor';
import { readPagePng } from '../../harness/page-reader';

const SETTINGS = { 'packedin.drafts': false, 'terminal.integrated.fontSize': 7 };
const TITLE = 'Audit the invoices.';

describe('Pack & Continue in the other agent', () => {
  let world;
  const editor = useEditor(async () => {
    world = await startBothAgents({ isForEditor: true });
    const rows = Array.from({ length: 450 }, (_, row) => `invoice ${row} of customer ${row * 7919} was rounded down`);
    fs.writeFileSync(path.join(world.project, 'audit.log'), rows.join('\n'));
    return { folder: world.project, settings: SETTINGS, env: world.editorEnv };
  });
  after(() => world?.stop());

  it('is offered once at a usage limit, takes a yes, and opens Claude Code on the pages', async () => {
    const { codex, claude } = world;
    const thread = await codex.startThread();
    await thread.turn(TITLE, [{ command: 'cat audit.log' }, { text: 'Read.', usedTokens: 100_000 }]);
    await editor.statusItem('Codex 64% left');
    const limit = usageLimits(Date.now() + 7_200_000).codex;
    await assert.rejects(thread.turn('Now sum them.', [limit]));
    await editor.statusItem(/Codex 64% left · usage limit until .*\d:\d\d/);
    await editor.clickNotification(`"${TITLE}" has stopped`, 'Continue in Claude Code');
    await editor.answerDialog('to Anthropic', 'Cancel');
    assert.deepEqual(claude.standIn.requests, []);
    await assert.rejects(thread.turn('Try again.', [{ command: 'true', usedTokens: 110_560 }, limit]));
    await editor.statusItem(/Codex 60% left · usage limit/);

    await editor.runCommand('PackedIn: Pack & Continue');
    await editor.pick('A new thread of Claude Code');
    await editor.answerDialog('to Anthropic', 'Continue in Claude Code');
    await editor.notification(`The new thread of "${TITLE}" is verified`);
    const request = await claude.standIn.waitForRequest(({ kind }) => kind === 'turn');
    assert.match(request.prompt, /^\[PackedIn\].*carry on/);
    assert.match(
      request.images
        .map((png) => readPagePng(png))
        .join('')
        .replace(/\s/g, ''),
      /customer7919was/,
    );
    await editor.terminalText('Done.');
    await editor.statusItem(/Claude Code \d+/);
    assert.equal(editor.log().match(/has stopped/g).length, 1);
  });
});
