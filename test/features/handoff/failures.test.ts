import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { continueSession } from '../../../src/features/handoff/continue';
import { densityFor } from '../../../src/features/handoff/densities';
import { handedOffTo, listHandoffs } from '../../../src/features/handoff/records';
import { listPacks } from '../../../src/core/pack/store';
import { describeError } from '../../../src/support/errors';
import { CODEX_PROGRAMS } from '../../harness/codex';
import { readingModel } from '../../harness/stand-in-reader';
import { fileHash, isCheck, isFirstTurn, liveHandoffThreads, processesOf, startScene, writtenSession } from './scene';

const WRONG_REPLY = {
  seals: [{ page: 1, words: 'red green blue' }],
  strings: [],
  packId: 'p',
  latestRequest: 'a1',
  card: '?',
};

for (const version of Object.keys(CODEX_PROGRAMS)) {
  describe(`a handoff that fails, with the ${version} Codex`, () => {
    let codex, session, sessionPath;
    before(async () => (codex = await startScene({ version })));
    beforeEach(() => {
      codex.standIn.reset();
      codex.standIn.handle(readingModel());
      session = writtenSession(codex);
      sessionPath = session.writeToHome();
    });
    afterEach(() => delete process.env.PACKEDIN_MODEL_TIMEOUT);
    after(() => codex.stop());

    /** Gives the error. */
    async function assertFails(message, request = {}, hooks = {}) {
      const hash = fileHash(sessionPath);
      const error = await continueSession({ sessionPath, summary: false, ...request }, hooks).then(
        assert.fail,
        (cause) => cause,
      );
      assert.match(describeError(error), message);
      assert.deepEqual(await liveHandoffThreads(), []);
      assert.deepEqual(processesOf(codex), []);
      assert.equal(await handedOffTo(session.threadId), undefined);
      assert.equal(fileHash(sessionPath), hash);
      return error;
    }
    const replyToChecks = (reply) => codex.standIn.handle((request) => (isCheck(request) ? reply(request) : undefined));
    const ownPack = async () => (await listPacks()).find(({ manifest }) => manifest.threadId === session.threadId);

    it('a model that fails both checks: the pack is kept, and the density is not blamed', async () => {
      replyToChecks(() => ({ text: JSON.stringify(WRONG_REPLY) }));
      await assertFails(
        /failed the check on the briefing twice: wrong about the pack's id, the latest request, the totals/,
      );
      const [record] = await listHandoffs();
      assert.deepEqual([record.status, record.packId, record.spent.length], ['failed', (await ownPack()).id, 2]);
      assert.equal(await densityFor('stand-in', 'gpt-5.6-sol'), 'standard');
    });

    it('a reply that is not JSON', async () => {
      replyToChecks(() => ({ text: 'Yes, I can see it all.' }));
      await assertFails(/the reply was not the JSON/);
    });

    const toolCalls = {
      'a patch': { patch: '*** Begin Patch\n*** Add File: x\n+x\n*** End Patch' },
      'a bare script': { code: 'text(1)' },
    };
    for (const [name, call] of Object.entries(toolCalls)) {
      it(`${name} during a check, even if the right answer follows`, async () => {
        replyToChecks(({ body }) => (body.input.at(-1).role === 'user' ? call : undefined));
        await assertFails(/the model called a tool/);
        assert.equal(fs.existsSync(path.join(codex.project, 'x')), false);
      });
    }

    const refusals = {
      'HTTP 401': [{ status: 401 }, /HTTP 401.*codex login/, false],
      'HTTP 413': [{ status: 413 }, /HTTP 413.*smaller budget/, false],
      'HTTP 429': [{ status: 429 }, /limit was reached \(HTTP 429.*Wait/, true],
      'HTTP 500': [{ status: 500 }, /provider failed.*try again/, true],
      'an HTTP 400 that is not about the pack': [
        { status: 400, text: 'Invalid effort.' },
        /refused the request \(HTTP 400\): Invalid effort\. /,
        false,
      ],
      'a refused model': [
        { status: 400, body: { detail: "The 'x' model is not supported with this account." } },
        /refused the model \(HTTP 400\): The 'x' model is not supported with this account\. .*as "packedin"/,
        false,
      ],
      'a list of faults': [
        { status: 422, body: { detail: [{ msg: 'Field required' }] } },
        /HTTP 422\): Field required\. /,
        false,
      ],
      'an empty account': [
        { streamError: { code: 'insufficient_quota', message: 'No credit.' } },
        /no credit left.*Waiting will not help/,
        false,
      ],
    };
    for (const [name, [reply, message, canRetry]] of Object.entries(refusals)) {
      it(`${name}, after one call`, async () => {
        replyToChecks(() => reply);
        const error = await assertFails(new RegExp(`${message.source}.*Your thread is unchanged`));
        assert.deepEqual([error.canRetry, codex.standIn.requests.length], [canRetry, 1]);
      });
    }

    it("a hang in the real thread's first turn", async () => {
      codex.standIn.handle((request) => (isFirstTurn(request) ? { hang: true } : undefined));
      const onProgress = ({ step }) => step === 'listing' && (process.env.PACKEDIN_MODEL_TIMEOUT = '0.5');
      await assertFails(/did not get a reply from the model within 0.5 seconds/, {}, { onProgress });
    });

    it('Codex dying', async () => {
      replyToChecks(() => {
        // These are the processes of the handoff that this test started.
        for (const pid of processesOf(codex)) process.kill(pid, 'SIGKILL');
        return { hang: true };
      });
      await assertFails(/Codex stopped unexpectedly \(SIGKILL\)/);
    });

    it('cancel while the model is thinking', async () => {
      const controller = new AbortController();
      replyToChecks(() => (controller.abort(), { hang: true }));
      await assertFails(/aborted/, {}, { signal: controller.signal });
      assert.equal((await listHandoffs())[0].status, 'cancelled');
    });

    // What follows is decided before Codex's version can matter.
    if (version === 'old') return;

    for (const step of [
      'waiting',
      'starting',
      'packing',
      'summarizing',
      'injecting',
      'verifying',
      'listing',
      'finishing',
    ]) {
      it(`cancel at the step "${step}"`, async () => {
        if (step === 'waiting') session.user('One more thing.').writeToHome();
        const controller = new AbortController();
        const onProgress = (progress) => progress.step === step && setImmediate(() => controller.abort());
        await assertFails(/aborted/, { summary: step === 'summarizing' }, { signal: controller.signal, onProgress });
      });
    }

    it('Codex missing, or a program that is not Codex', async () => {
      await assertFails(/Codex was not found at "\/nowhere\/codex"/, { codexPath: '/nowhere/codex' });
      const named = /\(exit code 1\)\. Check that \S+\/false, which the setting packedin.codexPath names, is Codex/;
      await assertFails(named, { codexPath: 'false' });
      await assertFails(/could not be started from .*1\.log/, { codexPath: path.join(codex.project, '1.log') });
    });

    const damages = { missing: (file) => fs.rmSync(file), truncated: (file) => fs.truncateSync(file, 500) };
    for (const [name, damage] of Object.entries(damages)) {
      it(`a ${name} page, before anything is written to a thread; the next run works`, async () => {
        const onProgress = ({ step }) => {
          if (step !== 'injecting') return;
          const packs = path.join(codex.store, 'packs');
          const isOwn = (id) =>
            fs.readFileSync(path.join(packs, id, 'manifest.json'), 'utf8').includes(session.threadId);
          damage(path.join(packs, fs.readdirSync(packs).find(isOwn), 'pages/01.png'));
        };
        await assertFails(/01\.png|page 1/i, {}, { onProgress });
        assert.equal(codex.standIn.requests.length, 0);
        const { record } = await continueSession({ sessionPath, summary: false });
        const server = await codex.connect();
        await server.request('thread/archive', { threadId: record.thread.id });
        await server.close();
      });
    }
  });
}
