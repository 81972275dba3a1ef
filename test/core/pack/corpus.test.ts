import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { deletePack } from '../../../src/core/pack/store';
import { readSession } from '../../../src/agents/shared/history/read';
import { deriveSteps } from '../../../src/core/history/steps';
import { corpusRollouts, describeWithCorpus } from '../../harness/corpus';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { packed } from '../../harness/state';

const named = (name) => corpusRollouts('public').find((file) => file.includes(name));

describeWithCorpus('packing real sessions', () => {
  before(useFreshHomes);

  it('packs every file within its budget, with no wrapper, injected text or encrypted item', async function () {
    this.timeout(600_000);
    for (const file of corpusRollouts()) {
      const { pack, evidence, handoff } = await packed(file);
      const { tokens, budget, context } = pack.manifest;
      assert.equal(budget, Math.floor((context.window ?? 258_400) * 0.2), file);
      assert.ok(tokens.total <= budget, file);
      assert.doesNotMatch(
        evidence + handoff,
        /^(?:@\w+ out: )?(?:Chunk ID|Wall time|Script completed)|<environment_context>|encrypted_content|;base64,\w{16}/m,
        file,
      );
      assert.ok(!evidence.includes('\x1b'), file);
      await deletePack(pack.id);
    }
  });

  it('follows a small window', async () => {
    assert.equal((await packed(named('small-window'), { budget: 'lean' })).pack.manifest.budget, 9728);
  });

  it('has in its frontier the files that the agent read again after a compaction', async () => {
    const file = named('v118-cli-compact1-aborts');
    const { events, meta } = await readSession(file);
    const cut = events.findIndex(({ kind }) => kind === 'compaction');
    const pathsIn = (steps) => new Set(steps.flatMap(({ reads }) => reads.map((read) => read.path)));
    const known = pathsIn(deriveSteps(events.slice(0, cut), meta.cwd));
    const readAgain = [...pathsIn(deriveSteps(events.slice(cut), meta.cwd).slice(0, 40))].filter((read) =>
      known.has(read),
    );
    const before = path.join(scratchFolder(), 'before.jsonl');
    fs.writeFileSync(
      before,
      fs
        .readFileSync(file, 'utf8')
        .split('\n')
        .slice(0, events[cut].source.line - 1)
        .join('\n'),
    );
    const { handoff, evidence } = await packed(before, { budget: 'lean' });
    assert.ok(readAgain.length >= 4);
    for (const read of readAgain) assert.ok((handoff + evidence).includes(read), read);
  });
});
