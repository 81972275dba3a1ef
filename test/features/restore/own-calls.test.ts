import assert from 'node:assert/strict';
import { RESTORE_TAG } from '../../../src/agents/shared/tags';
import { rollout } from '../../harness/rollout-builder';

const BRIEFING = `${RESTORE_TAG}Pack id: 0a0a`;
const WHOLE_RESULT = JSON.stringify({ content: [{ type: 'text', text: BRIEFING }] });

describe("a restore's own calls", () => {
  it('are no part of the history, called directly or from a script', async () => {
    const session = rollout().user('Go');
    for (const name of ['restore', 'confirm']) {
      session.item({ type: 'function_call', call_id: name, namespace: 'mcp__packedin', name, arguments: '{}' });
      session.item({ type: 'function_call_output', call_id: name, output: BRIEFING });
      session.script(`text(await tools.mcp__packedin__${name}({}));`, [WHOLE_RESULT]);
    }
    const { events } = await session.read();
    assert.deepEqual(
      events.map(({ kind }) => kind),
      ['user'],
    );
  });

  it('leave the rest of a script that does other work too', async () => {
    const code = 'text(await tools.mcp__packedin__restore({})); text(await tools.exec_command({ cmd: "ls" }));';
    const { events } = await rollout().user('Go').script(code, [WHOLE_RESULT, BRIEFING, 'a.ts']).read();
    assert.equal(events.at(-1).text, 'a.ts');
  });
});
