// Plays an agent's part in one compaction, and times all in which it waits for PackedIn. No model's time is in it.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toolName } from '../src/agents/claude/hooks/tools';
import { readMeta } from '../src/agents/shared/sessions/log';
import { startServer } from '../test/harness/agent';
import { claudeLog, hookInput } from '../test/harness/claude-log-builder';
import { CLI } from '../test/harness/cli';
import { useFreshHomes } from '../test/harness/isolate';
import { logRestore } from '../test/harness/live-log';
import { takeChecks } from '../test/harness/stand-in-reader';

export const COMPACTION_MS = 10_000;
/** Codex's, so that both agents get the same budget. */
const WINDOW_TOKENS = 258_400;

/** An agent gives a hook's command to a shell. */
function hookFor(log, args) {
  const command = `'${process.env.PACKEDIN_HOME}/bin/packedin' hook ${args.join(' ')}`;
  return (event, fields = {}, before = {}) =>
    execFileSync('/bin/sh', ['-c', command], { input: hookInput(log, event, fields, before), encoding: 'utf8' });
}

export async function playCodex({ file, lines }) {
  const { threadId } = await readMeta(file);
  const log = path.join(process.env.CODEX_HOME, 'sessions/2026/01/12', `rollout-2026-01-12T09-00-00-${threadId}.jsonl`);
  fs.mkdirSync(path.dirname(log), { recursive: true });
  fs.writeFileSync(log, `${lines.join('\n')}\n`);
  const hook = hookFor(log, []);
  hook('SessionStart', { source: 'startup' });
  return {
    args: [],
    hook,
    async endCompaction(timed) {
      const compacted = { timestamp: new Date().toISOString(), type: 'compacted', payload: { message: '' } };
      fs.appendFileSync(log, `${JSON.stringify(compacted)}\n`);
      return timed(() => hook('SessionStart', { source: 'compact' }));
    },
    async call(server, name, input) {
      const { content } = await server.call(threadId, name, input);
      hook('PostToolUse', { tool_name: `mcp__packedin__${name}`, tool_response: { content } });
      return content;
    },
    logResult: (_content, result) => logRestore(log, result),
  };
}

export function playClaude(session) {
  const log = session.writeToHome();
  const args = ['--agent', 'claude'];
  const hook = hookFor(log, args);
  const append = (steps) => {
    const { lines } = steps(claudeLog({ threadId: session.threadId, startMs: Date.now() }));
    fs.appendFileSync(log, `${lines.join('\n')}\n`);
  };
  hook('PostToolUse', {}, { model: 'claude-opus-5-6', context_window: { context_window_size: WINDOW_TOKENS } });
  return {
    args,
    hook,
    async endCompaction(timed) {
      await timed(() => hook('SubagentStop', {}, { agent_id: 'summariser', agent_type: '' }));
      const notice = await timed(() => hook('SessionStart', { source: 'compact' }));
      append((more) => more.compact('The work so far.'));
      return notice;
    },
    async call(server, name, input) {
      const call = { tool_name: toolName(name), tool_input: input, tool_use_id: randomUUID() };
      hook('PreToolUse', call);
      const _meta = { 'claudecode/toolUseId': call.tool_use_id };
      const { content } = await server.client.callTool({ name, arguments: input, _meta });
      hook('PostToolUse', { ...call, tool_response: content });
      return content;
    },
    logResult(content) {
      const blocks = content.map(({ type, text, data, mimeType }) => ({
        type,
        text,
        source: data && { media_type: mimeType, data },
      }));
      const id = randomUUID();
      append((more) => more.call(toolName('restore'), {}, id).result(id, blocks));
    },
  };
}

/** In a connected home with no history cached, as in a task's first long turn, until the pack is verified. */
export async function waitFor(play) {
  useFreshHomes();
  execFileSync(process.execPath, [CLI, 'setup', '--yes']);
  const agent = await play();
  const server = await startServer(process.cwd(), CLI, agent.args);
  // An agent asks for them when the session starts.
  await server.client.listTools();
  let waited = 0;
  const timed = async (work) => {
    const start = performance.now();
    const result = await work();
    waited += performance.now() - start;
    return result;
  };
  await timed(() => agent.hook('PreCompact', { trigger: 'auto' }));
  await sleep(COMPACTION_MS);
  if (!(await agent.endCompaction(timed))) throw new Error('The hook said nothing after the compaction.');
  const call = async (name, input) => {
    const content = await timed(() => agent.call(server, name, input));
    const result = { text: content[0].text, pngs: content.slice(1).map(({ data }) => Buffer.from(data, 'base64')) };
    if (name === 'restore') agent.logResult(content, result);
    return result;
  };
  await restoreAndConfirm(call);
  await server.close();
  return waited;
}

async function restoreAndConfirm(call) {
  let first;
  do first = await call('restore', { shows_images: true });
  while (first.text.includes('still being built'));
  const parts = [first];
  const count = Number(/ Part 1 of (\d+)/.exec(first.text)?.[1] ?? 1);
  while (parts.length < count) parts.push(await call('restore', { part: parts.length + 1 }));
  const briefing = parts.map(({ text }) => text.replace(/^.*\n\n/, '')).join('');
  const { text } = await call(
    'confirm',
    takeChecks(
      parts.flatMap(({ pngs }) => pngs),
      briefing,
    ),
  );
  if (!text.includes('Verified')) throw new Error(`No pack was verified: ${text}`);
}
