// The parsers that are ours, each with the pieces that its input is made of and what must hold of its result.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { EventLog, startEventState } from '../../src/agents/codex/rollouts/event-log';
import { readSession } from '../../src/agents/shared/history/read';
import { parseRecord, recoverRecord } from '../../src/agents/codex/rollouts/records';
import { readCommand } from '../../src/core/shell/commands';
import { parsePatch } from '../../src/agents/codex/tools/patches';
import { TextCleaner } from '../../src/core/history/clean-text';
import { deriveSteps } from '../../src/core/history/steps';
import { typedText } from '../../src/core/history/user-text';
import { rollout } from './rollout-builder';
import { startReading } from '../../src/agents/shared/history/reading';

const pieces = (list) => list.split('¦');
const COMMON = pieces(' ¦\n¦\t¦\r¦a¦A¦1¦é¦😀¦\ud800¦\0¦"¦\'¦`¦\\¦(¦)¦[¦]¦{¦}¦<¦>¦.¦,¦:¦;¦=¦-¦_¦/¦*¦#');
const CONTEXT = { place: { address: 'a1', source: { path: 'rollout', line: 1 } }, cwd: '/shop', userIsAgent: false };

function readItems(...items) {
  const reading = startReading(undefined);
  const log = new EventLog(reading, startEventState(), new TextCleaner());
  for (const payload of items) log.add({ type: 'response_item', payload }, CONTEXT);
  for (const { text, quoted = [], results = [] } of reading.events) {
    for (const { span: [start, end] = [0, 0] } of [...quoted, ...results])
      assert.ok(start >= 0 && start <= end && end <= text.length, 'A span lies outside its text.');
  }
  return reading.events;
}

const script = (input) => ({ type: 'custom_tool_call', name: 'exec', call_id: 'c', input });
const command = (cmd) => ({
  type: 'function_call',
  name: 'exec_command',
  call_id: 'c',
  arguments: JSON.stringify({ cmd }),
});
const output = (text) => ({ type: 'function_call_output', call_id: 'c', output: text });

export const TEXT_PARSERS = {
  'rollout lines': {
    pieces: pieces(
      '{"timestamp":¦"type":¦"message"¦"response_item"¦"payload":¦"role":"user"¦"content":¦null¦{"a":¦\\u¦1e999',
    ),
    run: (text) => parseRecord(text) ?? recoverRecord(text),
  },
  'tool outputs': {
    pieces: pieces(
      'Exit code: 1\n¦Output:\n¦Wall time: 1 seconds\n¦Script completed\n¦Process exited with code ¦{"output":¦"exit_code":1¦' +
        '…9 tokens truncated…¦\x1b[¦\x1b]¦\b¦data:a/b;base64,¦{"output":"a","exit_code":0}\n¦Total output lines: ',
    ),
    run: (text) =>
      [command('npm test'), script('text(await tools.exec_command({cmd}))')].map((call) =>
        readItems(call, output(text)),
      ),
  },
  'code-mode scripts': {
    pieces: pieces(
      'tools.exec_command({cmd:¦tools.apply_patch(¦await ¦const a=¦a+¦a+a;¦`${¦})¦"ls"¦[a,a].join("")¦...a¦=>¦/*¦text(¦' +
        'tools.exec_command({cmd:"ls"});¦for(const a of b)¦Promise.all([',
    ),
    run: (text) => readItems(script(text), output('Script completed\nWall time 0.1 seconds\nOutput:\nok')),
  },
  'shell commands': {
    pieces: pieces(
      '$(¦$((¦${¦<(¦((¦[[ ¦ && ¦ | ¦ & ¦ > f¦<<E\n¦\nE\n¦cat f¦cd a;¦sed -n 1,2p ¦rg ¦git ¦echo ¦bash -c ¦sudo ¦if ¦then ¦case a in ¦' +
        'for a in ¦do ¦{ ¦{a,b}¦@(¦$"¦a=¦a[¦f(){ ¦python -c ¦! ',
    ),
    run: readCommand,
  },
  patches: {
    pieces: pieces(
      '*** Begin Patch\n¦*** Update File: ¦*** Add File: a\n¦*** Move to: ¦*** End of File\n¦@@ ¦@@ -1,¦+a\n¦-a\n¦ a\n¦*** End Patch',
    ),
    run: (text) => [
      parsePatch(text),
      readItems({ type: 'custom_tool_call', name: 'apply_patch', call_id: 'c', input: text }),
    ],
  },
  messages: {
    pieces: pieces(
      '```\n¦"""¦> ¦\n\n¦    ¦“¦”¦<a>¦</a>¦# Context from my IDE setup:\n¦' +
        '## My request for Codex:\n¦Always run it. ¦why does it print this?\n¦' +
        'Error: ¦  at f (a.js:1:2)\n¦<environment_context>¦<send_user_message_question_reply>¦PLEASE IMPLEMENT THIS PLAN:¦---\n¦$ ¦the log says:\n',
    ),
    run: (text) => readItems({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] }).map(typedText),
  },
  masking: {
    pieces: pieces(
      'password¦DB_PASSWORD=¦token¦_KEY¦secret: ¦x7Kq2¦DB_PASS=aaaaaa1aaaaaaa\n¦sk-¦eyJ¦.eyJ¦://¦@¦Bearer ¦Cookie: ¦a=b; ¦mysql ¦ -p¦curl ¦' +
        `echo ¦htpasswd ¦-----BEGIN ${'PRIVATE'} KEY-----¦IDENTIFIED BY ¦name: ¦ value: ¦%2F¦%¦\\n¦$¦auth=(¦/hooks/¦$2b$`,
    ),
    run: (text) => assert.doesNotMatch(new TextCleaner().output(text), /\p{Cs}/u),
  },
};

export function piecesOf(name) {
  return [...TEXT_PARSERS[name].pieces, ...COMMON];
}

/** Throws, with the shortest such input, if one makes the parser throw. */
export function fuzzText(name, settings) {
  const texts = fc.array(fc.constantFrom(...piecesOf(name)), { maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(texts, (parts) => void TEXT_PARSERS[name].run(parts.join(''))),
    settings,
  );
}

/** Reads sound rollouts in which some fields were replaced with any JSON at all. */
export async function fuzzRecords(settings) {
  const writer = rollout().user('Fix it.').command('cat a.js', 'let a;').say('Reading.');
  writer.script('text(await tools.exec_command({ cmd: "make" }))', ['ok']);
  writer.event('item_completed', { item: { type: 'CommandExecution', command: 'make', exit_code: 2 } });
  writer.patch('*** Update File: a.js\n@@\n-let a;\n+let b;').answer('Done.').compact('Summary.');
  const file = writer.user('Undo.').event('thread_rolled_back', { num_turns: 1 }).write();
  const change = fc.tuple(
    fc.nat(),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('__proto__', 'constructor', -1, 1e300)),
  );
  const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 30, size: 'max' }), async (changes) => {
    const [header, ...records] = writer.lines.map((line) => JSON.parse(line));
    const fields = records.flatMap(fieldsOf);
    for (const [choice, value] of changes) Reflect.set(...fields[choice % fields.length], value);
    fs.writeFileSync(file, [header, ...records].map((record) => `${JSON.stringify(record)}\n`).join(''));
    const { events } = await readSession(file);
    for (const { text } of events) assert.equal(typeof text, 'string');
    deriveSteps(events, '/shop');
  });
  await fc.assert(property, settings);
}

function fieldsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((name) => [[value, name], ...fieldsOf(value[name])]);
}
