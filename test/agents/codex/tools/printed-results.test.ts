import assert from 'node:assert/strict';
import { deriveSteps } from '../../../../src/core/history/steps';
import { rollout } from '../../../harness/rollout-builder';

async function outcomes(writer) {
  const { events, meta } = await writer.read();
  return deriveSteps(events, meta.cwd).map(({ status, exitCode, output }) => [status, exitCode, output]);
}

const run = (command) => `await tools.exec_command({ cmd: "${command}" })`;
const TEST = `const r = ${run('npm test')}; text(r.output);`;
const BOTH = `const all = [${run('cat a')}, ${run('cat b')}];`;

describe('exit statuses in code mode', () => {
  it('come from a label that the script printed after an output, or before it', async () => {
    const after = rollout().script(`${TEST} text("EXIT=" + r.exit_code);`, ['boom', 'EXIT=2']);
    assert.deepEqual(await outcomes(after), [['failed', 2, 'boom']]);
    const script = `${BOTH} for (const r of all) text("-- exit=" + r.exit_code + "\\n" + r.output);`;
    assert.deepEqual(await outcomes(rollout().script(script, ['-- exit=0\none', '-- exit=1\ntwo'])), [
      ['ok', 0, 'one'],
      ['failed', 1, 'two'],
    ]);
  });

  it('follow a process whose id was printed', async () => {
    const poll = 'const r = await tools.write_stdin({ session_id: 7 }); text(r.output); text("exit=" + r.exit_code);';
    const writer = rollout().script(`${TEST} text("SESSION_ID=" + r.session_id);`, ['', 'SESSION_ID=7']);
    assert.deepEqual(await outcomes(writer), [['running', undefined, '']]);
    assert.deepEqual(await outcomes(writer.script(poll, ['4 passing', 'exit=0'])), [['ok', 0, '4 passing']]);
  });

  it('come from a result that was printed apart from its output', async () => {
    const script = `const { output, ...rest } = ${run('npm test')}; text(rest); text(output);`;
    const rest = '{"chunk_id":"1","exit_code":0}';
    assert.deepEqual(await outcomes(rollout().script(script, [rest, '4 passing'])), [['ok', 0, `${rest}\n4 passing`]]);
  });

  it('stay unknown where only outputs were printed, each with its own text', async () => {
    assert.deepEqual(
      await outcomes(rollout().script(`${BOTH} for (const r of all) text(r.output);`, ['exit 1', 'two'])),
      [
        ['unknown', undefined, 'exit 1'],
        ['unknown', undefined, 'two'],
      ],
    );
  });

  it("come from a runner's last line, but not from a log that is only read", async () => {
    const log = 'cc: no input\nmake: *** [all] Error 2';
    const script = (command) => rollout().script(`text((${run(command)}).output);`, [log]);
    assert.equal((await outcomes(script('make')))[0][0], 'failed');
    assert.equal((await outcomes(script('cat build.log')))[0][0], 'unknown');
  });

  it("come from Codex's record of a command that ended in the background", async () => {
    const writer = rollout()
      .script(TEST, [], 'Script running with cell ID 3')
      .event('item_completed', { item: { type: 'CommandExecution', command: 'npm test', exit_code: 1 } })
      .tool('wait', { cell_id: '3' }, 'Script completed\nWall time 1 seconds\nOutput:\nboom');
    assert.deepEqual(await outcomes(writer), [['failed', 1, 'boom']]);
  });

  it("leave out Codex's figures for an output that it cut", async () => {
    const cut = 'Warning: truncated output (original token count: 15000)\nTotal output lines: 900\n\nframe ok';
    assert.equal((await outcomes(rollout().script(TEST, [cut])))[0][2], 'frame ok');
  });
});
