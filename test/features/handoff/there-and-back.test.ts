import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { toolName } from '../../../src/agents/claude/hooks/tools';
import { findThread } from '../../../src/agents/shared/sessions/discover';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { listRestores } from '../../../src/features/restore/records';
import { startBothAgents, usageLimits } from '../../harness/both-agents';
import { cliJson, runCli } from '../../harness/cli';
import { connectAndTrust } from '../../harness/connect';
import { call } from '../../harness/messages-stand-in';
import { readPagePng } from '../../harness/page-reader';
import { restoringClaude } from '../../harness/restoring-agent';
import { fileHash } from './scene';

const random = (kind) => `${kind}_${randomBytes(4).toString('hex')}`;
const [RULE, RATE] = [`Never touch the ${random('ledger')} table.`, random('rate')];
const PINNED = `Rates are in ${random('unit')}.`;
const NEXT_STEP = `Check the ${random('zone')} last.`;
const QUESTION = 'What was the rule, and which rate does zone 150 use?';

describe('a task that goes from Codex to Claude Code and back', () => {
  let world;
  before(async () => (world = await startBothAgents()));
  after(() => world.stop());

  it('still has a rule, a file and a checkpoint from its first turn, after a usage limit and a compaction', async () => {
    const { codex, claude, project } = world;
    const cli = (...args) => cliJson(args, { cwd: project });
    const zone = (line) => `export const zone${line} = lookUp('${line === 150 ? RATE : random('code')}');\n`;
    fs.writeFileSync(path.join(project, 'tariffs.ts'), Array.from({ length: 300 }, (_, line) => zone(line)).join(''));
    fs.writeFileSync(path.join(project, 'AGENTS.md'), 'Run the linter.');
    await connectAndTrust(codex);
    await claude.connect();
    claude.standIn.handle(restoringClaude());

    const first = await codex.startThread();
    await first.turn(`Go over the tariffs. ${RULE}`, [{ command: 'cat tariffs.ts' }, { text: 'They are read.' }]);
    await assert.rejects(first.turn('Now check each zone.', [usageLimits(Date.now() + 7_200_000).codex]));
    await first.close();
    await cli('pin', '--note', PINNED);
    await cli('checkpoint', '--reason', 'The tariffs are read', '--next', NEXT_STEP);
    assert.match((await runCli(['status'], { cwd: project })).stdout, /usage limit until .*\d:\d\d/);
    const [hash, requests] = [fileHash(first.path), codex.standIn.requests.length];

    const refused = await runCli(['continue', '--to', 'claude'], { cwd: project });
    assert.deepEqual([refused.status, claude.standIn.requests], [1, []]);
    assert.match(refused.stderr, /to Anthropic[^]*--yes/);
    const there = await cli('continue', '--to', 'claude', '--yes');
    assert.deepEqual([there.agent, there.warnings], ['claude', []]);
    assert.deepEqual([fileHash(first.path), codex.standIn.requests.length], [hash, requests]);

    const second = claude.resumeSession(there.threadId);
    const [recall, full] = [call(toolName('recall'), { query: 'zone150' }), call('Bash', { command: 'pwd' })];
    await second.turn('Go on with the zones.', [recall, { ...full, usedTokens: 990_000 }, { text: 'Checked.' }]);
    await second.close();
    assert.ok(claude.standIn.requests.some(({ toolOutputs }) => toolOutputs.at(-1)?.includes(RATE)));
    assert.deepEqual(
      (await listRestores(second.id)).map(({ outcome }) => outcome),
      ['verified'],
    );
    const restored = claude.standIn.requests.findLast(({ kind }) => kind === 'turn');
    assert.ok(!restored.text.includes('<packedin-handoff'), 'The compaction kept the handoff.');
    for (const kept of [RULE, PINNED, NEXT_STEP, 'instructions in AGENTS.md'])
      assert.ok(restored.text.includes(kept), kept);

    const back = await cli('continue', '--to', 'codex', '--yes');
    codex.standIn.handle(({ prompt, userTexts, images }) => {
      if (prompt !== QUESTION) return undefined;
      const rate = /zone150 = lookUp\('(\w+)'/.exec(images.map((png) => readPagePng(png)).join('\n'))?.[1];
      return { text: `${/Never touch[^.]*\./.exec(userTexts.join('\n'))?.[0]} ${rate}` };
    });
    const third = await codex.resumeThread(back.threadId);
    await third.turn(QUESTION);
    await third.close();

    const { events, threadIds } = await loadHistory((await findThread(back.threadId)).path);
    assert.equal(events.findLast(({ kind }) => kind === 'assistant').text, `${RULE} ${RATE}`);
    assert.deepEqual(threadIds, [first.id, second.id, back.threadId]);
    const typed = events.filter(({ kind }) => kind === 'user');
    assert.deepEqual(
      typed.map(({ address }) => address[0]),
      ['a', 'a', 'b', 'c'],
    );
    for (const { source, text } of typed)
      assert.ok(fs.readFileSync(source.path, 'utf8').split('\n')[source.line - 1].includes(text), text);
    assert.ok(JSON.stringify(codex.standIn.requests.at(-1).body).includes(PINNED));
    fs.appendFileSync(path.join(project, 'tariffs.ts'), zone(300));
    const { stdout } = await runCli(['verify', back.threadId], { cwd: project });
    assert.match(stdout, new RegExp(`${NEXT_STEP}[^]*Changed \\(1\\): tariffs\\.ts`));
  });
});
