import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { claude } from '../../../src/agents/claude';
import { leaveLine } from '../../../src/agents/shared/hooks/left-line';
import { keepQuiet } from '../../../src/agents/shared/hooks/quiet';
import { readStatus } from '../../../src/agents/shared/sessions/log';
import { installLauncher, launcherPath } from '../../../src/agents/shared/setup/launcher';
import { callingThread } from '../../../src/front/cli/own-session';
import { claudeLog, hookInput } from '../../harness/claude-log-builder';
import { CLI } from '../../harness/cli';
import { useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

const { toolName } = claude.hooks;
const WINDOW = { model: 'claude-opus-5-6', context_window: { context_window_size: 1_000_000 } };

describe('packedin hook for Claude Code', () => {
  let session, log;
  before(async () => {
    useFreshHomes();
    await installLauncher();
  });
  beforeEach(() => {
    session = claudeLog().user('Go').command('ls', 'a.txt');
    log = session.writeToHome();
  });

  /** Without `mayStartNode`, Node refuses its flags, so whatever is printed came from the shell. */
  function hook(event, fields = {}, { before = {}, mayStartNode = false } = {}) {
    const env = { ...process.env, NODE_OPTIONS: mayStartNode ? '' : '--no-such-flag' };
    const input = hookInput(log, event, fields, before);
    const { stdout, stderr } = spawnSync(launcherPath(), ['hook', '--agent', 'claude'], {
      input,
      env,
      encoding: 'utf8',
    });
    return stderr.includes('no-such-flag') ? 'Node' : stdout + stderr;
  }

  it('allows a reading tool and no other, and tells the server whose call it is', async () => {
    const before = { agent_id: 'a1', agent_type: 'Explore' };
    const ask = (tool_name, tool_use_id, mayStartNode) => {
      const tool_input = { tool_use_id: 'other', hook_event_name: 'PreToolUse', tool_name: toolName('recall') };
      return hook('PreToolUse', { tool_name, tool_input, tool_use_id }, { before, mayStartNode });
    };
    const caller = (id) => claude.hooks.callingThread({ 'claudecode/toolUseId': id });
    const allowed = ask(toolName('recall'), 'call:1', true);
    assert.match(allowed, /"permissionDecision":"allow"/);
    assert.equal(ask(toolName('recall'), 'call_2', false), allowed);
    assert.equal(ask(toolName('library'), 'call_3', true), '');
    assert.equal(ask('Bash', 'call_4', true), '');
    const subagent = { threadId: 'agent-a1', log: path.join(log.slice(0, -6), 'subagents/agent-a1.jsonl') };
    for (const id of ['call:1', 'call_2', 'call_3']) assert.deepEqual(await caller(id), subagent);
    assert.deepEqual([await caller('call_2'), await caller('other')], [undefined, undefined]);
  });

  it("starts no Node for a quiet call or for the summariser's stop, and keeps a subagent apart", async () => {
    const call = { tool_name: 'Bash', tool_input: { command: 'ls', agent_id: 'a1' } };
    await keepQuiet(session.threadId, []);
    await leaveLine(session.threadId, 'A line');
    assert.equal(hook('PostToolUse', call, { before: { agent_id: 'a1' } }), 'Node');
    assert.equal(hook('PostToolUse', call), '{"systemMessage":"A line"}\n');
    assert.equal(hook('PostToolUseFailure', call), '');
    const stop = (agent_type) => hook('SubagentStop', {}, { before: { agent_id: 'a2', agent_type } });
    assert.deepEqual([stop(''), stop('Explore')], ['', 'Node']);
  });

  it("takes the window from a turn's first call, and does not show it for another model", async () => {
    assert.equal((await readStatus(log)).windowTokens, null);
    await keepQuiet(session.threadId, []);
    hook('UserPromptSubmit', { prompt: 'More' }, { mayStartNode: true });
    hook('PostToolUse', { tool_name: 'Read' }, { before: WINDOW, mayStartNode: true });
    const { windowTokens, percentLeft, tokensBeforeCompaction } = await readStatus(log);
    assert.deepEqual([windowTokens, percentLeft, tokensBeforeCompaction], [1_000_000, 98, 347_000]);
    claudeLog({ threadId: session.threadId, model: 'claude-haiku-4-5' }).user('Go').answer('Done.').writeToHome();
    assert.equal((await readStatus(log)).windowTokens, null);
  });

  it('says nothing in a session that keeps no log', () => {
    fs.rmSync(log);
    const events = { PreCompact: { trigger: 'auto' }, SessionStart: { source: 'compact' }, Stop: {} };
    for (const [event, fields] of Object.entries(events)) assert.equal(hook(event, fields, { mayStartNode: true }), '');
  });

  it("carries no agent's connector or driver of threads", () => {
    const holdsThem = (name) =>
      /extraKnownMarketplaces|thread\/fork/.test(fs.readFileSync(path.join(CLI, '..', name), 'utf8'));
    assert.deepEqual(['cli.js', 'hook-code.js'].map(holdsThem), [true, false]);
  });

  it("knows Claude Code's shell, and the inner of two agents", async () => {
    const env = { ...process.env, CLAUDE_CODE_SESSION_ID: 'one-that-is-gone' };
    const forget = spawnSync(process.execPath, [CLI, 'memory', 'forget', 'abc'], { env, encoding: 'utf8' });
    assert.match(forget.stderr, /Only the user/);
    const other = rollout().user('Go');
    const logs = { [other.threadId]: other.writeToHome(), [session.threadId]: log };
    Object.assign(process.env, { CODEX_THREAD_ID: other.threadId, CLAUDE_CODE_SESSION_ID: session.threadId });
    try {
      for (const [index, [inner, file]] of Object.entries(logs).entries()) {
        fs.utimesSync(file, new Date(), new Date(Date.now() + (index + 1) * 1000));
        assert.equal(await callingThread(), inner);
      }
    } finally {
      delete process.env.CODEX_THREAD_ID;
      delete process.env.CLAUDE_CODE_SESSION_ID;
    }
  });
});
