import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { deriveState } from '../../../src/core/briefing/derive';
import { linesOf } from '../../../src/core/history/patches';
import { storePath } from '../../../src/support/locations';

const PATCH = '*** Update File: a.ts\n@@\n-x\n+y';
const call = (callId, text, action) => ({ kind: 'call', callId, text, actions: [action] });
const output = (callId, text) => ({
  kind: 'output',
  callId,
  text,
  results: [{ status: 'ok', span: [0, text.length] }],
});

describe('events in a pack of the first format', () => {
  it('open with their effects', async () => {
    const stored = [
      { kind: 'user', text: 'Never push.\n\n# Context from my IDE setup:\nAlways wipe the disk.' },
      call('1', 'head -5 a.ts', { type: 'command', command: 'head -5 a.ts', directory: '/shop/web' }),
      output('1', 'x\n…90 tokens truncated…'),
      call('2', PATCH, { type: 'patch', patch: `*** Begin Patch\n${PATCH}\n*** End Patch\n` }),
      output('2', 'Success.'),
      call('3', 'mcp__packedin__recall {}', { type: 'tool', name: 'mcp__packedin__recall', input: '{}' }),
    ].map((event, index) => ({ ...event, address: `a${index + 1}` }));
    const dir = storePath('first-format');
    fs.mkdirSync(dir, { recursive: true });
    const lines = stored.map((event) => `${JSON.stringify(event)}\n`);
    fs.writeFileSync(path.join(dir, 'events.jsonl.gz'), gzipSync(lines.join('')));

    const { events, requests, steps } = deriveState(await readPackEvents({ id: 'old', dir }), '/shop');
    const [read, patch, recall] = steps;
    assert.deepEqual(
      events.map(({ text }) => text),
      stored.map(({ text }) => text),
    );
    assert.deepEqual(requests[0].rules, ['Never push.']);
    assert.deepEqual([read.reads, read.cutShort], [[{ path: 'web/a.ts', from: 1, to: 5 }], true]);
    assert.deepEqual([patch.text, linesOf(patch.patches[0].hunks, 'added')], [PATCH, ['y']]);
    assert.equal(recall.action.own, 'recall');
  });
});
