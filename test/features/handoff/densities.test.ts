import assert from 'node:assert/strict';
import fs from 'node:fs';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { buildPack } from '../../../src/core/pack/build';
import { readPackImages } from '../../../src/core/pack/store';
import { pageTokens } from '../../../src/core/pages/cost';
import { layOut } from '../../../src/core/pages/layout';
import { AGENTS } from '../../../src/agents/list';
import { checkQuestions, markChecks } from '../../../src/features/handoff/check';
import { densityFor, noteTrial, stepDown } from '../../../src/features/handoff/densities';
import { writeSampleSession } from '../../../src/features/sample/sample-session';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { takeChecks } from '../../harness/stand-in-reader';

describe('the trial of a denser type', () => {
  const sat = {};
  before(async () => {
    const history = await loadHistory((await writeSampleSession(scratchFolder('sample'))).path);
    for (const density of ['text', 'large', 'standard', 'dense'] as const) {
      const pack = await buildPack(history, { density, budget: 12_000 });
      const text = `${fs.readFileSync(pack.handoffPath, 'utf8')}\n${checkQuestions(pack.manifest)}`;
      sat[density] = { manifest: pack.manifest, text, reply: takeChecks(await readPackImages(pack), text) };
    }
  });
  beforeEach(useFreshHomes);

  const withOneMiss = (reply) => ({ ...reply, strings: reply.strings.filter(({ label }) => label !== 'T4') });
  /** Takes checks at whatever density the model has, and gives its density after each. */
  async function takeInTurn(count, answer = (reply) => reply) {
    const densities = [];
    while (densities.length < count) {
      const { manifest, reply } = sat[await densityFor('p', 'm')];
      await noteTrial('p', 'm', manifest, answer(reply));
      densities.push(await densityFor('p', 'm'));
    }
    return densities.map((density) => density[0]).join('');
  }

  it('is in the pixels alone, and a miss fails nothing', () => {
    const { manifest, text, reply } = sat['standard'];
    const { density, probes } = manifest.pages.at(-1).trial;
    assert.deepEqual([density, reply.strings.slice(-6)], ['dense', probes]);
    assert.match(text, /P16, T1, /);
    assert.ok(probes.every(({ value }) => !text.includes(value)));
    assert.ok(markChecks(manifest, { ...reply, strings: reply.strings.slice(0, -6) }).every(({ passed }) => passed));
    assert.equal(sat['dense'].manifest.pages.at(-1).trial, undefined);
  });

  it('takes at most 2% of the pages, whatever their size and format', () => {
    const formats = AGENTS.flatMap((agent) =>
      ['claude-opus-4-5', 'other'].map((model) => agent.profileOf(model).pageFormat),
    );
    for (const format of formats) {
      const shares = [20, 300, 700, 1500, 2500].map((lines) => {
        const passages = [{ address: 'a1', text: 'const total = price * quantity + shipping;\n'.repeat(lines) }];
        const { sheets } = layOut(passages, { density: 'standard', format, proof: true });
        const last = sheets.at(-1);
        const bare = { ...last, height: last.body.at(-1).y + last.body.at(-1).height };
        const total = sheets.reduce((sum, sheet) => sum + pageTokens(format, sheet), 0);
        return last.trial && (pageTokens(format, last) - pageTokens(format, bare)) / total;
      });
      assert.ok(shares.every((share = 0) => share <= 0.02) && shares.some(Boolean), String(shares));
    }
  });

  it('moves a model up after three exact readings in a row', async () => {
    assert.equal((await takeInTurn(2)) + (await takeInTurn(1, withOneMiss)) + (await takeInTurn(4)), 'sssssdd');
    assert.equal(await densityFor('p', 'another'), 'standard');
  });

  it('lets a model come back from text, and asks more after a setback', async () => {
    await stepDown('p', 'm', 'large');
    assert.equal(await takeInTurn(9), 'ttlllsssd');
    await stepDown('p', 'm', 'dense');
    assert.equal(await takeInTurn(6), 'sssssd');
  });
});
