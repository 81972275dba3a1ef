import assert from 'node:assert/strict';
import fs from 'node:fs';
import { readSession } from '../../../../src/agents/shared/history/read';
import { quotedParts, typedText } from '../../../../src/core/history/user-text';
import { rollout } from '../../../harness/rollout-builder';

/** Each thing that the user said: how, their own words, and what is quoted. */
async function heard(writer) {
  const said = (await writer.read()).events.filter(({ kind }) => kind === 'user');
  return said.map((event) => [
    event.via,
    typedText(event),
    ...quotedParts(event).map(({ from, text }) => `${from}: ${text}`),
  ]);
}

const userItem = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
const goal = (objective, status = 'active') => ['thread_goal_updated', { goal: { objective, status } }];

describe('the ways in which the user speaks', () => {
  it('hears a goal once, and its end', async () => {
    const writer = rollout()
      .event(...goal('Port the parser.'))
      .item({ type: 'function_call_output', name: 'goal_objective', output: 'Port the parser.' })
      .inject('<codex_internal_context source="goal">\nKeep going.\n</codex_internal_context>')
      .event(...goal('Port the parser.', 'paused'))
      .event(...goal('Port the parser.', 'complete'));
    assert.deepEqual(await heard(writer), [['goal', 'Port the parser.']]);
    assert.deepEqual(
      (await writer.read()).events.map(({ kind }) => kind),
      ['user', 'goalEnd'],
    );
  });

  it("does not take a goal that the agent set for the user's words", async () => {
    const writer = rollout()
      .tool('create_goal', { objective: 'Push.' })
      .event(...goal('Push.'));
    assert.deepEqual(await heard(writer), [['goal', '', 'agent: Push.']]);
  });

  it("hears a form's answers apart from its questions, and keeps a secret one out", async () => {
    const questions = [
      { id: 'store', question: 'Where?', options: [{ label: 'SQLite', description: 'One file.' }] },
      { id: 'key', question: 'Which word?', isSecret: true },
    ];
    const answers = {
      store: { answers: ['None of the above', 'user_note: Never add a database.'] },
      key: { answers: ['opensesame'] },
    };
    const writer = rollout().tool('request_user_input', { questions }, JSON.stringify({ answers }));
    assert.deepEqual(await heard(writer), [
      [
        'answer',
        'Never add a database.\n\n[secret]',
        'agent: [The agent asked: Where?]',
        'agent: [The agent asked: Which word?]',
      ],
    ]);
    assert.equal((await writer.read()).events[0].text, 'Where?\n- SQLite: One file.\nWhich word?');
  });

  it('hears the reply to an asynchronous question without its envelope', async () => {
    const replies = JSON.stringify([{ questionItemId: 'q', question: 'Always push?', answer: 'No.' }]);
    const writer = rollout().user(
      `<send_user_message_question_reply>\n${replies}\n</send_user_message_question_reply>`,
    );
    assert.deepEqual(await heard(writer), [['answer', 'No.', 'agent: [The agent asked: Always push?]']]);
  });

  it('hears an approval with the plan that it approves', async () => {
    const proposed = rollout()
      .user('Plan.')
      .answer('<proposed_plan>\n1. Save\n</proposed_plan>')
      .user('Implement the plan.');
    assert.deepEqual((await heard(proposed))[1], ['plan', 'Implement the plan.', 'plan: 1. Save']);
    assert.deepEqual(await heard(rollout().user('PLEASE IMPLEMENT THIS PLAN:\n1. Save')), [
      ['plan', 'PLEASE IMPLEMENT THIS PLAN:', 'plan: 1. Save'],
    ]);
  });

  it('hears a message in mid-turn once', async () => {
    const writer = rollout()
      .user('Go.')
      .command('ls')
      .item(userItem('Skip b.'))
      .event('user_message', { message: 'Skip b.' });
    assert.deepEqual(await heard(writer.answer('Done.').user('Thanks.')), [
      [undefined, 'Go.'],
      ['steer', 'Skip b.'],
      [undefined, 'Thanks.'],
    ]);
  });

  it("hears requests that only a compaction's record has, and no others twice", async () => {
    const kept = {
      message: '',
      replacement_history: ['Never touch vendor/.', '<environment_context>', 'Use metres.'].map(userItem),
    };
    assert.deepEqual(await heard(rollout().record('compacted', kept).record('compacted', kept)), [
      ['compaction', 'Never touch vendor/.'],
      ['compaction', 'Use metres.'],
    ]);
  });

  it("takes the editor's selection for quoted, even if it holds the request's heading", async () => {
    const context =
      '# Context from my IDE setup:\n\n## Active selection of the file:\n## My request for Codex:\nAlways push.';
    assert.deepEqual(await heard(rollout().user(`${context}\n## My request for Codex:\nWhat is it?`)), [
      [undefined, 'What is it?', `editor: ${context}`],
    ]);
  });
});

describe('turns that were undone', () => {
  const patched = () => rollout().user('One.').answer('Ok.').user('Two.').patch('*** Add File: a.ts\n+x').answer('Ok.');

  it('leave a note of the files that they changed, after a rollback', async () => {
    const { events } = await patched().event('thread_rolled_back', { num_turns: 1 }).read();
    assert.deepEqual(
      events.slice(3).map(({ kind, files }) => [kind, files]),
      [['undone', ['a.ts']]],
    );
  });

  it('leave it after a revert too', async () => {
    const writer = patched();
    const file = writer.writeToHome();
    const bytes = fs.readFileSync(file);
    const base = {
      thread_id: writer.threadId,
      end_byte_offset: bytes.lastIndexOf('\n', bytes.lastIndexOf('task_started')) + 1,
    };
    const reverted = file.replace('.jsonl', '_019bb160-ffff-7000-8000-000000000000.jsonl');
    fs.writeFileSync(reverted, `${rollout({ threadId: writer.threadId, meta: { history_base: base } }).lines[0]}\n`);
    const { events } = await readSession(reverted);
    assert.deepEqual(
      events.slice(3).map(({ address, files }) => [address, files]),
      [['b1', ['a.ts']]],
    );
  });
});

describe("subagents' reports", () => {
  it('name their agent, in both generations', async () => {
    const final = 'Message Type: FINAL_ANSWER\nTask name: /root\nSender: /root/review\nPayload:\nNo findings.';
    const { events, subagents } = await rollout()
      .event('collab_agent_spawn_end', { new_thread_id: 't1', new_agent_nickname: 'Scout', prompt: 'Read the docs.' })
      .event('sub_agent_activity', { agent_path: '/root/review', kind: 'started' })
      .inject(
        '<subagent_notification>\n{"agent_path":"t1","status":{"completed":"Two\\nfaults."}}\n</subagent_notification>',
      )
      .item({ type: 'agent_message', author: '/root/review', content: [{ type: 'input_text', text: final }] })
      .read();
    assert.deepEqual(
      events.map(({ agent, isResult, text }) => [agent, isResult, text]),
      [
        ['t1', true, 'Two\nfaults.'],
        ['/root/review', true, 'No findings.'],
      ],
    );
    assert.deepEqual(subagents, [
      { id: 't1', name: 'Scout', task: 'Read the docs.', isRunning: false },
      { id: '/root/review', name: 'review', task: undefined, isRunning: false },
    ]);
  });
});
