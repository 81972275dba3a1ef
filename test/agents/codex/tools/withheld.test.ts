import assert from 'node:assert/strict';
import { changedPaths } from '../../../../src/core/history/changes';
import { deriveState } from '../../../../src/core/briefing/derive';
import { rollout } from '../../../harness/rollout-builder';

async function stateOf(builder) {
  const { events, meta } = await builder.read();
  return deriveState(events, meta.cwd);
}

const run = (command) => `text((await tools.exec_command({ cmd: "${command}" })).output);`;

describe('a call that did not run', () => {
  const refusals = [
    'Command blocked by PreToolUse hook: No',
    'exec command rejected by user',
    'exec_command failed for `sh`: CreateProcess { message: "Rejected(\\"policy forbids it\\")" }',
    'This action was rejected due to unacceptable risk.',
  ];
  for (const refusal of refusals)
    it(`is no read, edit or test: ${refusal}`, async () => {
      const command = 'cat a; rm b; npm test';
      const { files, testRuns, failures } = await stateOf(
        rollout()
          .tool('exec_command', { cmd: command }, refusal)
          .script(run(command), [`Script error:\n${refusal}`], 'Script failed')
          .script(`try { ${run(command)} } catch (error) { text(String(error)); }`, [`Error: ${refusal}`])
          .patch('*** Add File: c\n+x', refusal),
      );
      assert.deepEqual([files, testRuns, failures], [[], [], []]);
    });

  it('ends its script, whose earlier commands did run', async () => {
    const printed = ['', 'Script error:\nCommand blocked by PreToolUse hook: No. Command: rm b'];
    const { steps } = await stateOf(
      rollout().script(['rm a', 'rm b', 'rm c'].map(run).join(''), printed, 'Script failed'),
    );
    assert.deepEqual(steps.flatMap(changedPaths), ['a']);
  });

  it('is told from a sandbox that denied one file of a line', async () => {
    const output = 'cat: a: Operation not permitted\nbash: line 1: b: Read-only file system';
    const { files } = await stateOf(rollout().command('cat a; echo x > b; echo x > c', output));
    assert.deepEqual(
      files.map(({ path }) => path),
      ['c'],
    );
  });
});

describe('what the agent was shown', () => {
  it("leaves out what only Codex's side records hold", async () => {
    const changes = { '/p/a.ts': { type: 'update', unified_diff: '@@ -1,2 +1,2 @@\n pin = walrus\n-x\n+y\n' } };
    const { events, files } = await stateOf(
      rollout({ cwd: '/p' })
        .item({
          type: 'custom_tool_call',
          name: 'exec',
          call_id: 's',
          input: 'await tools.apply_patch(load("p")); await tools.exec_command(load("login"));',
        })
        .event('item_completed', { item: { type: 'FileChange', changes } })
        .event('item_completed', { item: { type: 'CommandExecution', command: 'login walrus', exit_code: 0 } })
        .item({ type: 'custom_tool_call_output', call_id: 's', output: 'Script completed\nOutput:\n' }),
    );
    assert.doesNotMatch(JSON.stringify(events), /walrus/);
    assert.deepEqual(
      files.map(({ path }) => path),
      ['a.ts'],
    );
  });

  it('keeps every line that ends in a carriage return alone', async () => {
    const { steps } = await stateOf(rollout().command('cat old.csv', 'one\rtwo\r\rtwo\r\r\n\rthree\r'));
    assert.equal(steps[0].output, 'one\ntwo\n\ntwo\nthree');
  });
});
