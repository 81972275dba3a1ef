import assert from 'node:assert/strict';
import fs from 'node:fs';
import { addPin, listPins, removePin } from '../../../src/core/pack/pins';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { deletePack } from '../../../src/core/pack/store';
import { CONTEXT_TOOL, handoffTag } from '../../../src/agents/shared/tags';
import { renderSections } from '../../../src/core/briefing/section';
import { useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { distinctLines, packed } from '../../harness/state';

const RULE = 'Never touch the migrations folder.';
const BUDGET = { budget: 8000 };

/** The rollout that a handoff from this pack leaves. The tests of the handoff itself make such chains with real Codex. */
function continued({ pack, sections, handoff }) {
  const { id: packId, threadId: sourceThreadId, files } = pack.manifest;
  const tag = handoffTag({ packId, sourceThreadId, sourceLines: files.at(-1).lines, earlierFiles: files.length });
  const words = renderSections(sections.filter(({ origin }) => origin === 'user'));
  return rollout()
    .inject(`${tag}\n${words}`)
    .tool(CONTEXT_TOOL, {}, handoff)
    .user('[PackedIn] Say ready.')
    .answer('Ready.');
}

function work(builder, round) {
  builder
    .user(round === 0 ? `Bill everyone. ${RULE}` : `Do batch ${round}.`)
    .command(`cat part${round}.ts`, distinctLines(`part${round}`, 900));
  return builder
    .command(`./bill ${round}`, `invoice_total: 10${round}.10`)
    .plan({ [`Batch ${round}`]: 'completed' })
    .answer('Billed.')
    .writeToHome();
}

async function chain(length) {
  const links = [];
  for (let round = 0; round < length; round++) {
    const file = work(round === 0 ? rollout() : continued(links.at(-1)), round);
    links.push({ file, ...(await packed(file, BUDGET)) });
  }
  return links;
}

describe('a chain of handoffs', () => {
  beforeEach(useFreshHomes);

  it('keeps the first rule, the totals and every address through five handoffs, and does not grow', async () => {
    const links = await chain(6);
    const { state, pack, handoff, evidence } = links.at(-1);
    assert.ok(state.rules.includes(`@a4 (answered): Bill everyone. ${RULE}`));
    assert.equal([state.now, state.rules, state.requests].join('\n').match(/^@/gm).length, 6);
    assert.match(state.totals, /invoice_total: count 6, sum 615.60, /);
    assert.doesNotMatch(evidence + state.requests, /Say ready|Ready\.|PackedIn handoff/);
    assert.equal(handoff.match(/## PackedIn handoff/g).length, 1);
    assert.ok(links.every((link) => link.pack.manifest.tokens.total <= BUDGET.budget));
    for (const { address, text, source } of (await readPackEvents(pack)).filter((event) => event.text)) {
      assert.equal(source.path, links['abcdef'.indexOf(address[0])].file);
      const line = fs.readFileSync(source.path, 'utf8').split('\n')[address.slice(1) - 1];
      assert.ok(line.includes(text.replace('[completed] ', '').slice(0, 14)), address);
    }
  });

  it('loses nothing with an earlier pack, or with the rollouts, while the other is there', async () => {
    const links = await chain(3);
    const repack = () => packed(links[2].file, BUDGET);
    await deletePack(links[0].pack.id);
    assert.match((await repack()).pack.manifest.warnings[0], new RegExp(`${links[0].pack.id} was deleted`));
    await deletePack(links[1].pack.id);
    fs.appendFileSync(links[1].file, `${rollout().user('After the handoff').lines.slice(1).join('\n')}\n`);
    const { state, pack } = await repack();
    assert.deepEqual([state.requests, state.totals], [links[2].state.requests, links[2].state.totals]);
    assert.match(pack.manifest.warnings.join(), /read again from thread/);

    const [first, second] = await chain(2);
    fs.rmSync(first.file);
    assert.equal((await packed(second.file, BUDGET)).pack.id, second.pack.id);
  });

  it("says what is missing when both are gone, keeps the user's words, and says so again later", async () => {
    const [first, second] = await chain(2);
    await deletePack(first.pack.id);
    fs.rmSync(first.file);
    const broken = await packed(second.file, BUDGET);
    for (const { state } of [broken, await packed(work(continued(broken), 2), BUDGET)]) {
      assert.match(state.guide, /are both gone.*totals do not count it/);
      assert.ok(state.rules.includes(`@a4 (answered): Bill everyone. ${RULE}`));
    }
  });

  it('carries pins and the last summary through later packs, each under its own authority', async () => {
    const first = rollout();
    const file = work(first, 0);
    const note = await addPin(first.threadId, 'Staging is  eu-west-3.\nAsk before deploying.');
    await addPin(
      first.threadId,
      (await first.read()).events.find(({ text }) => text.startsWith('invoice_total')),
    );
    const summary = { id: 'summary', title: 'Summary', origin: 'model', body: 'Retries were rejected.' };
    const start = await packed(file, { ...BUDGET, extraSections: [summary] });
    const last = work(continued(await packed(work(continued(start), 1), BUDGET)), 2);
    const { sections } = await packed(last, BUDGET);
    const origin = (text) => sections.filter(({ body }) => body.includes(text)).map((section) => section.origin);
    assert.deepEqual(
      [origin(note.text), origin('@a10 out: invoice_total: 100.10'), origin(summary.body)],
      [['user'], ['observed'], ['model']],
    );
    await removePin(note);
    assert.equal((await listPins([first.threadId])).pins.length, 1);
    assert.ok(!(await packed(last, BUDGET)).handoff.includes('eu-west-3'));
  });

  it('refuses a budget that its pins do not fit', async () => {
    const builder = rollout().user('Go');
    await addPin(builder.threadId, distinctLines('pinned', 200));
    await assert.rejects(packed(builder, { budget: 1500 }), /too small.*with its pins/);
  });
});
