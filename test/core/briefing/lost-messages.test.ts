import assert from 'node:assert/strict';
import fs from 'node:fs';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { buildPack } from '../../../src/core/pack/build';
import { claudeLog } from '../../harness/claude-log-builder';

const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

describe("the briefing after a compaction that drops the user's messages", () => {
  it('holds the request, every rule, the approved plan and the open tasks, word for word', async () => {
    const rule = 'Never touch the ledger table.';
    const plan = numbered(150, (step) => `${step}. Move the rates of zone ${step} to a table, and compare the totals.`);
    const command = numbered(90, (zone) => `Review zone ${zone} for rates that are rounded twice.`);
    const task = `Convert the zones, ${'one after another and '.repeat(15)}the islands last`;
    const session = claudeLog().user(`We are going over the tariffs. ${rule}`).answer('Understood.');
    session.user('Plan the move.').tool('ExitPlanMode', { plan }, 'Approved.', { toolUseResult: { plan } });
    session.answer('Begun.').user('<command-message>review</command-message>\n<command-name>/review</command-name>');
    session.user(command, { isMeta: true });
    session.tool('TodoWrite', { todos: [{ content: task, status: 'pending' }] }, 'Noted.');
    const pack = await buildPack(await loadHistory(session.write()), { reader: 'same-thread' });
    const [briefing] = fs.readFileSync(pack.handoffPath, 'utf8').split('Check number');
    for (const words of [rule, plan, command, task]) assert.ok(briefing.includes(words), words.slice(0, 40));
  });
});
