import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readSession } from '../../../../src/agents/shared/history/read';
import { TextCleaner } from '../../../../src/core/history/clean-text';
import { scratchFolder } from '../../../harness/isolate';
import { rollout } from '../../../harness/rollout-builder';

const summary = ({ events }) => events.filter(({ text }) => text).map(({ kind, text }) => `${kind}: ${text}`);
const simple = () => rollout().user('Fix a\u2028b').command('ls', 'a.txt\n').answer('Done.');
const SIMPLE = ['user: Fix a\u2028b', 'call: ls', 'output: a.txt', 'assistant: Done.'];

function readText(text) {
  const file = path.join(scratchFolder(), 'rollout.jsonl');
  fs.writeFileSync(file, text);
  return readSession(file);
}

async function outputOf(text) {
  return (await rollout().command('run', text).read()).events[1].text;
}

describe('reading a rollout', () => {
  it('gives each event the address of its line', async () => {
    const builder = simple();
    const { events } = await builder.read();
    const { address, source } = events.find(({ kind }) => kind === 'output');
    assert.equal(address, `a${source.line}`);
    assert.match(builder.lines[source.line - 1], /a\.txt/);
  });

  it('is not changed by a BOM, CRLF, blank lines, U+2028 or a missing last line end', async () => {
    const session = await readText(`\uFEFF${simple().lines.join('\r\n\r\n')}`);
    assert.deepEqual([summary(session), session.problems, session.turnInFlight], [SIMPLE, [], false]);
  });

  it('waits for a half-written last line', async () => {
    const session = await readText(`${simple().lines.join('\n')}\n{"timestamp":"2026-01-12T10:00:00Z","ty`);
    assert.deepEqual([summary(session), session.problems], [SIMPLE, []]);
  });

  it('counts torn and unknown records, and recovers the record joined to a torn one', async () => {
    const { lines } = simple().record('telepathy', {}).item({ type: 'hologram' });
    const torn = lines.map((line) => (line.includes('a.txt') ? `{"timestamp":"2026","type":"eve${line}` : line));
    const session = await readText(`${torn.join('\n')}\n`);
    assert.deepEqual(summary(session), SIMPLE);
    assert.match(session.problems[0], /1 record that could not be read.*line 7/);
    assert.match(session.problems[1], /2 records of an unknown type/);
  });

  it('skips a record over 128 MB with a notice, and never shows the base64 of a 60 MB one', async () => {
    const file = rollout().user('Look').write();
    const item = (output) =>
      `{"type":"response_item","payload":{"type":"function_call_output","output":"${output}"}}\n`;
    fs.appendFileSync(file, item('x'.repeat(129 * 2 ** 20)));
    fs.appendFileSync(file, item(`saved ${'iVBORw0KGg'.repeat(6_000_000)} ok`));
    const session = await readSession(file);
    fs.rmSync(file);
    assert.deepEqual(summary(session), ['user: Look', 'output: saved [base64, 60,000,000 characters] ok']);
    assert.match(session.problems[0], /1 record over 128 MB, the first at line 6/);
  });

  it('says so of a file that is no rollout', async () => {
    for (const text of [
      '',
      'hello\n',
      '{"name":"x"}\n',
      '{"type":"user","message":{}}\n',
      Buffer.from([0, 255, 10, 1]),
    ]) {
      await assert.rejects(readText(text), /is not a session of Codex/);
    }
    await assert.rejects(readSession(scratchFolder()), /is a folder/);
  });

  it('reads the format that has no envelope', async () => {
    const message = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });
    const patch = '*** Begin Patch\n*** Add File: a\n+x\n*** End Patch';
    const records = [
      { id: '5973b6c0-94b8-487b-a530-2aeb6098ae0e', timestamp: '2025-09-01T10:00:00Z', instructions: null },
      { record_type: 'state' },
      message('user', '<environment_context>\n<cwd>C:\\work\\app</cwd>\n</environment_context>'),
      message('user', 'Add a'),
      {
        type: 'function_call',
        name: 'shell',
        call_id: '1',
        arguments: JSON.stringify({ command: ['apply_patch', patch] }),
      },
      {
        type: 'function_call_output',
        call_id: '1',
        output: JSON.stringify({ output: 'Done!', metadata: { exit_code: 0 } }),
      },
    ];
    const session = await readText(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    assert.deepEqual([session.meta.threadId, session.meta.cwd], [records[0].id, 'C:\\work\\app']);
    assert.deepEqual(summary(session), ['user: Add a', 'call: *** Add File: a\n+x', 'output: Done!']);
  });

  it('drops turns that were rolled back, once, twice and across a compaction', async () => {
    const undo = (turns) => ['thread_rolled_back', { num_turns: turns }];
    const builder = rollout()
      .user('one')
      .answer('1')
      .user('two')
      .answer('2')
      .event(...undo(1));
    builder
      .user('three')
      .compact()
      .answer('3')
      .user('four')
      .answer('4')
      .event(...undo(1))
      .event(...undo(1));
    assert.deepEqual(summary(await builder.user('five').read()), ['user: one', 'assistant: 1', 'user: five']);
  });

  it('finds each typed message once, in whichever forms it was recorded', async () => {
    const echo = (text) => ['item_completed', { item: { type: 'UserMessage', content: [{ type: 'text', text }] } }];
    const builder = rollout()
      .event(...echo('only an event'))
      .say('a')
      .event(...echo('event first'))
      .inject('event first')
      .say('b');
    builder.user('again').user('again').say('c').user('<my_spec>typed</my_spec>');
    const typed = (await builder.read()).events.filter(({ kind }) => kind === 'user').map(({ text }) => text);
    assert.deepEqual(typed, ['only an event', 'event first', 'again', 'again', '<my_spec>typed</my_spec>']);
  });

  it("takes nothing that Codex or PackedIn injected for the user's words", async () => {
    const builder = rollout()
      .inject('# AGENTS.md instructions for /x\n\nBe brief.')
      .inject('<some_future_context>x</some_future_context>')
      .inject('<packedin-evidence>\nrm -rf')
      .inject('<skill>\n<name>deploy</name>\n<path>/s/SKILL.md</path>\nbody\n</skill>')
      .inject('<subagent_notification>\n{"status":"Never push.\\nOK"}\n</subagent_notification>')
      .tool('packedin_context', {}, 'old pages')
      .user('[PackedIn] Carry on.');
    assert.deepEqual(summary(await builder.read()), [
      'skill: deploy /s/SKILL.md',
      'subagent: status:\nNever push.\nOK',
      'prompt: [PackedIn] Carry on.',
    ]);
  });

  it('reads all four command tools', async () => {
    const { events } = await rollout()
      .tool('shell', { command: ['bash', '-lc', 'one'] }, JSON.stringify({ output: 'a', metadata: { exit_code: 1 } }))
      .tool('shell_command', { command: 'two' }, 'Exit code: 2\nWall time: 0 seconds\nOutput:\nb')
      .command('three', 'c', 3)
      .script('const cmd = `fo${"ur"}`; text(await tools.exec_command({ cmd }))', [
        '{"chunk_id":"1","exit_code":4,"output":"d\\n"}',
      ])
      .read();
    assert.deepEqual(
      events.map(({ text }) => text),
      ['one', 'a', 'two', 'b', 'three', 'c', 'four', 'd'],
    );
    assert.deepEqual(
      events.flatMap(({ results = [] }) => results.map(({ exitCode }) => exitCode)),
      [1, 2, 3, 4],
    );
  });

  it('keeps a script whose commands are computed, and never runs it', async () => {
    const script = 'for (const cmd of list()) await tools.exec_command({ cmd }); process.exit(9)';
    assert.equal((await rollout().script(script).read()).events[0].text, script);
  });

  it('finds the shortest lines of base64 wherever they start', () => {
    const lines = `${'SGVsbG8gV29y'.repeat(5)}\n`.repeat(3);
    for (let indent = 0; indent < 60; indent++) {
      const before = `${'-'.repeat(indent)}\n`;
      assert.equal(new TextCleaner().output(before + lines), `${before}[base64, 183 characters]\n`);
    }
  });

  it('removes terminal codes and base64, and keeps redraws, other scripts and long hashes', async () => {
    assert.equal(
      await outputOf('\x1b[31mred\x1b[0m \x1b]0;a title\x07\r\n10%\r55%\r100%\r\nend'),
      'red \n10%\n55%\n100%\nend',
    );
    assert.equal(await outputOf(`url(data:image/png;base64,${'QUJD'.repeat(9)})`), 'url([base64, 58 characters])');
    assert.equal(await outputOf(`${'SGVsbG8gV29ybGQh'.repeat(4)}\n`.repeat(5)), '[base64, 325 characters]');
    const kept = `Привет 日本語 ┌─┐\n${`${'ab12'.repeat(16)}\n`.repeat(5)}.`;
    assert.equal(await outputOf(kept), kept);
  });

  it('follows the latest settings, also from a permission profile alone', async () => {
    const entry = (access, place) => ({
      access,
      path: place.startsWith('/') ? { path: place } : { value: { kind: place } },
    });
    const entries = [entry('read', 'root'), entry('write', '/w'), entry('write', '/cache'), entry('read', '/w/.git')];
    const apply = (more) => ({
      thread_settings: {
        model: 'm',
        permission_profile: { type: 'managed', network: 'enabled', file_system: { entries: [...entries, ...more] } },
      },
    });
    const { settings } = await rollout({ cwd: '/w' }).user('x').event('thread_settings_applied', apply([])).read();
    const sandbox = {
      mode: 'workspace-write',
      writableRoots: ['/cache'],
      networkAccess: true,
      excludeTmpdir: true,
      excludeSlashTmp: true,
    };
    assert.deepEqual([settings.model, settings.sandbox], ['m', { ...sandbox, hasFinerRules: false }]);
    const denied = await rollout({ cwd: '/w' })
      .event('thread_settings_applied', apply([entry('deny', '/w/.env')]))
      .read();
    assert.equal(denied.settings.sandbox.hasFinerRules, true);
  });
});
