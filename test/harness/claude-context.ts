import assert from 'node:assert/strict';

const OWN_WORDS =
  /^(?:<system-reminder>|<local-command|<command-name>|This session is being continued|\[Request interrupted)/;
const MID_TURN = /^The user sent a new message while you were working:\n(.*)[^]*/;

/**
 * Asserts that a session's active history is what Claude Code sent as `messages`: the same calls, results, prompts and
 * replies, with none added. What the log gained after that request is left out. After a compaction, the history must
 * end with them.
 */
export function assertSameAsSent({ events }, messages) {
  const blocks = messages.flatMap(({ role, content }) =>
    (typeof content === 'string' ? [{ type: 'text', text: content }] : content).map((block) => ({ ...block, role })),
  );
  const ours = blocks.filter(({ name }) => name?.includes('packedin')).map(({ id }) => id);
  const sent = blocks.filter(({ id, tool_use_id }) => !ours.includes(id ?? tool_use_id)).flatMap(markOfBlock);
  const read = events.flatMap(markOfEvent);
  const end = Math.max(...sent.map((mark) => read.indexOf(mark))) + 1;
  const start = events.some(({ kind }) => kind === 'compaction') ? Math.max(0, end - sent.length) : 0;
  // Results are sent in the order of their calls, and logged as they end.
  assert.deepEqual(read.slice(start, end).sort(), sent.sort());
}

function markOfBlock({ type, id, tool_use_id, text, role }) {
  if (type === 'tool_use') return `call ${id}`;
  if (type === 'tool_result') return `output ${tool_use_id}`;
  return type === 'text' && role !== 'system' && !OWN_WORDS.test(text)
    ? `${role} ${text.replace(MID_TURN, '$1').trim()}`
    : [];
}

function markOfEvent({ kind, callId, text }) {
  if (kind === 'call' || kind === 'output') return `${kind} ${callId}`;
  return kind === 'assistant' || kind === 'user' ? `${kind} ${text}` : [];
}
