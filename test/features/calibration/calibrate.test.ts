import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { calibrate, planCalibration } from '../../../src/features/calibration/calibrate';
import { readFinding } from '../../../src/agents/shared/limits/image-support';
import { densityFor } from '../../../src/features/handoff/densities';
import { listSessions } from '../../../src/agents/shared/sessions/discover';
import { cliJson, runCli } from '../../harness/cli';
import { startCodex } from '../../harness/codex';
import { readingModel } from '../../harness/stand-in-reader';

describe('calibration', () => {
  let codex;
  afterEach(() => codex.stop());

  async function start(handler, version = 'new') {
    codex = await startCodex({ version });
    codex.standIn.handle(handler);
  }
  const run = async (request = {}) => calibrate(await planCalibration(request));
  const verdicts = ({ results }) => Object.fromEntries(results.map(({ density, passed }) => [density, passed]));

  for (const version of ['new', 'old']) {
    it(`keeps "dense" for a good reader, with the ${version} Codex`, async () => {
      await start(readingModel({ misreadEvery: 8 }), version);
      await (await codex.startThread({ model: 'gpt-5.5' })).turn('Hello.');
      const result = await cliJson(['calibrate'], { cwd: codex.project });
      assert.deepEqual([result.model, result.density], ['gpt-5.5', 'dense']);
      assert.equal(await densityFor('stand-in', 'gpt-5.5'), 'dense');
      assert.equal(await densityFor('stand-in', 'gpt-5.6-sol'), 'standard');
      assert.equal((await readFinding(`${codex.standIn.url}/v1`, 'gpt-5.5'))?.takesImages, true);
      for (const { right, invented, density, billedTokens } of result.results) {
        const full = { count: 12, of: 12 };
        assert.deepEqual(right, { exact: { count: 28, of: 32 }, code: full, lookup: full });
        assert.deepEqual(invented, { count: 0, of: 12 });
        if (density !== 'text') assert.ok(billedTokens > 4700 && billedTokens < 5000, `${density}: ${billedTokens}`);
      }
      assert.equal((await listSessions({ includeArchived: true })).length, 1);
    });
  }

  it('states the cost first, and reports what the provider billed and not what the formula says', async () => {
    const read = readingModel({ densities: ['large'] });
    await start((request) => ({ ...read(request), usage: { input: 1000 + 6123 * request.images.length } }));
    const { status, stdout, stderr } = await runCli(['calibrate', '--model', 'gpt-5.6-luna'], { cwd: codex.project });
    assert.equal(status, 0, stderr);
    assert.match(stderr, /^Calibration makes 5 calls to gpt-5.6-luna .* estimated [\d,]+ tokens/);
    assert.match(stdout, /\| standard +\| failed \| 0% .*\| 6,123 /);
    assert.match(stdout, /^gpt-5.6-luna passed at 2 of 4 densities.* "large"[^]*\| large +\| passed \| 100% /);
    assert.equal(codex.standIn.requests.length, 5);
  });

  it('keeps "text" for a model that sees no pixels', async () => {
    await start(readingModel({ densities: [] }));
    assert.deepEqual(verdicts(await run()), { dense: false, standard: false, large: false, text: true });
  });

  it('fails a model that invents answers, and stores nothing', async () => {
    const read = readingModel();
    await start((request) => ({ text: read(request).text.replaceAll('"answer":""', '"answer":"4711"') }));
    const result = await run();
    assert.equal(result.density, null);
    assert.deepEqual([result.results[0].accuracy, result.results[0].invented], [1, { count: 12, of: 12 }]);
    assert.equal(fs.existsSync(path.join(codex.store, 'densities')), false);
  });

  it('quotes the pages for a provider that refuses injected tool calls', async () => {
    await start(readingModel());
    codex.standIn.handle(({ toolOutputs }) =>
      toolOutputs.length ? { status: 400, text: 'Unknown tool.' } : undefined,
    );
    assert.equal((await run()).density, 'dense');
  });

  it('sends no page to a model that would get it shrunk', async () => {
    await start(readingModel(), 'old');
    assert.deepEqual(verdicts(await run({ model: 'gpt-5.2' })), { text: true });
  });

  it('stops with the reason when replies cannot be marked or the provider fails', async () => {
    await start(() => ({ text: 'I would rather not.' }));
    await assert.rejects(run(), /could not be marked, because the reply was not the JSON/);
    codex.standIn.handle(() => ({ status: 401 }));
    await assert.rejects(run(), /HTTP 401/);
  });

  it('refuses a density setting of a newer format before any call, and leaves it alone', async () => {
    await start(readingModel());
    await run();
    const file = path.join(codex.store, 'densities', fs.readdirSync(path.join(codex.store, 'densities'))[0]);
    fs.writeFileSync(file, '{"formatVersion":99}');
    await assert.rejects(planCalibration({}), /has format version 99/);
    assert.equal(fs.readFileSync(file, 'utf8'), '{"formatVersion":99}');
  });
});
