import assert from 'node:assert/strict';
import { hooks } from '../../../src/agents/claude/hooks/hooks';
import { memoryForHook } from '../../../src/features/memory/hook-context';
import { buildPacket } from '../../../src/features/memory/packet';
import { claudeLog } from '../../harness/claude-log-builder';
import { freshProject, learn, MISSING_MODULE } from './fixtures';

describe('memory with Claude Code', () => {
  let cwd;
  beforeEach(() => (cwd = freshProject()));
  const on = (day) => claudeLog({ cwd, startMs: Date.UTC(2026, 0, day) });
  const sent = async () => (await buildPacket({ task: 'Write the release notes and commit', cwd })).text;

  it('gives a known fix after a failed command, and after one whose pipe hid its failure', async () => {
    const log = on(12).user('Lint it.').command('npm run lint', MISSING_MODULE, 1);
    await learn(log.command('npm ci', '').command('npm run lint', '').answer('Clean.'));
    const call = { session_id: log.threadId, transcript_path: log.writeToHome(), cwd, tool_name: 'Bash' };
    const hint = (hook_event_name, command, fields) =>
      memoryForHook(hooks.read({ ...call, hook_event_name, tool_input: { command }, ...fields }));
    const [error, stdout] = [`Exit code 1\n${MISSING_MODULE}`, MISSING_MODULE];
    assert.match(await hint('PostToolUseFailure', 'npm run lint', { error }), /passed after `npm ci`/);
    assert.match(await hint('PostToolUse', 'npm run lint 2>&1 | tail', { tool_response: { stdout } }), /`npm ci`/);
    assert.equal(await hint('PostToolUse', 'npm run lint', { tool_response: { stdout: 'ok' } }), undefined);
  });

  it('hears what is said of a rule in mid-turn, or in the refusal of a call', async () => {
    await learn(on(12).user('Never commit to main. From now on, use tabs for indentation.').answer('Fine.'));
    const refusal = "The user doesn't want to proceed, and the user said:\nUse spaces for indentation, not tabs.";
    const later = on(13)
      .user('Tidy up.')
      .attach({ type: 'queued_command', prompt: 'You can commit to main now.' })
      .tool('Bash', { command: 'unexpand a.js' }, refusal, { isError: true });
    await learn(later.answer('Fine.'));
    assert.doesNotMatch(await sent(), /use tabs/);
    assert.match(await sent(), /2026-01-12: Never commit to main\.\n +2026-01-13, later: You can commit/);
  });

  it('dates rules from different days, since they may clash with no word in common', async () => {
    await learn(on(14).user('From now on, keep replies terse.').answer('Fine.'));
    await learn(on(12).user('Always explain your reasoning at length.').answer('Fine.'));
    assert.match(await sent(), /the later holds\)\n- 2026-01-12: Always explain.*\n- 2026-01-14: From now on/);
  });
});
