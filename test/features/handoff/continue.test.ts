import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { handedOffTo, listHandoffs } from '../../../src/features/handoff/records';
import { changeSettings } from '../../../src/features/memory/settings';
import { openPack } from '../../../src/core/pack/store';
import { readSession } from '../../../src/agents/shared/history/read';
import { cliJson } from '../../harness/cli';
import { CODEX_PROGRAMS } from '../../harness/codex';
import { connectAndTrust } from '../../harness/connect';
import { STAND_IN_SUMMARY } from '../../harness/stand-in-reader';
import {
  changeConfig,
  fileHash,
  growSession,
  handOff,
  isFirstTurn,
  LATEST_REQUEST,
  liveHandoffThreads,
  processesOf,
  RULE,
  startScene,
  writtenSession,
} from './scene';

for (const version of Object.keys(CODEX_PROGRAMS)) {
  describe(`a handoff with the ${version} Codex`, () => {
    let codex, source, sourceHash, configHash, processesBefore, record, resume, pack, requests;
    const steps = [];

    before(async () => {
      codex = await startScene({ version, remoteCompaction: true });
      source = await growSession(codex);
      await source.close();
      // A handoff must not make Codex trust the project.
      changeConfig(codex, { projects: {} });
      [sourceHash, configHash] = [source.path, path.join(codex.home, 'config.toml')].map(fileHash);
      processesBefore = processesOf(codex);
      const earlier = codex.standIn.requests.length;
      ({ record, resume } = await handOff(
        source.path,
        { summary: true },
        { onProgress: ({ step }) => steps.push(step) },
      ));
      requests = codex.standIn.requests.slice(earlier);
      pack = await openPack(record.packId);
    });
    after(() => codex.stop());

    it('passes both checks, and reports each step', () => {
      assert.deepEqual(
        record.acks.map(({ name, passed }) => [name, passed]),
        [
          ['pixels', true],
          ['state', true],
        ],
      );
      assert.match(record.acks[0].detail, /16 of 16 strings exact/);
      assert.deepEqual(
        [...new Set(steps)],
        ['starting', 'packing', 'summarizing', 'injecting', 'verifying', 'listing', 'finishing'],
      );
    });

    it("changes neither the source nor Codex's configuration, and leaves no process", () => {
      assert.deepEqual([source.path, path.join(codex.home, 'config.toml')].map(fileHash), [sourceHash, configHash]);
      assert.deepEqual(processesOf(codex), processesBefore);
    });

    it('keeps the answers about the pages out of all text, and the check out of the real thread', () => {
      const answers = pack.manifest.pages.flatMap(({ seal, probes }) => [seal, ...probes.map(({ value }) => value)]);
      assert.deepEqual(
        answers.filter((answer) => requests.some(({ text }) => text.includes(answer))),
        [],
      );
      assert.doesNotMatch(fs.readFileSync(record.thread.path, 'utf8'), /This is a check/);
    });

    it('asks its questions on read-only forks with the same model', () => {
      for (const { body, text } of requests.filter((request) => !isFirstTurn(request))) {
        assert.equal(text.match(/`sandbox_mode` is `([\w-]+)`/g).at(-1), '`sandbox_mode` is `read-only`');
        assert.equal(body.model, source.settings.model);
      }
    });

    it("gives the user's role only to the user's words", async () => {
      const { userTexts, toolOutputs, body } = requests.find(isFirstTurn);
      const message = userTexts.find((text) => text.startsWith('<packedin-handoff'));
      assert.ok(message.includes(RULE) && message.includes(LATEST_REQUEST));
      assert.doesNotMatch(userTexts.join(), /settled against|All settled|whole cents/);
      assert.match(toolOutputs.join(''), new RegExp(`MODEL-WRITTEN[^#]*${STAND_IN_SUMMARY}`));
      assert.doesNotMatch(JSON.stringify(body.input), /encrypted_content/);
      assert.deepEqual(
        (await readSession(record.thread.path)).events.filter(({ kind }) => kind === 'user'),
        [],
      );
    });

    it('records what was sent and spent, and marks the source as superseded', async () => {
      assert.deepEqual(await listHandoffs(), [JSON.parse(JSON.stringify(record))]);
      assert.equal((await handedOffTo(source.id)).threadId, record.thread.id);
      assert.equal(await handedOffTo(record.thread.id), undefined);
      const billed = requests.map(({ estimatedTokens }, index) => [
        ['summary', 'verification', 'first turn'][index],
        estimatedTokens,
      ]);
      assert.deepEqual(
        record.spent.map(({ purpose, input }) => [purpose, input]),
        billed,
      );
      assert.deepEqual([record.context.before, record.context.after], [200_000, requests.at(-1).estimatedTokens + 20]);
      assert.ok(fs.readFileSync(record.sent.textPath, 'utf8').includes(RULE));
      assert.ok(record.summary.includes(STAND_IN_SUMMARY));
    });

    it("is in Codex's picker under a name, and asks for no action on an answered request", async () => {
      const { data } = await (await codex.connect()).request('thread/list', { cwd: codex.project });
      assert.equal(data.find(({ id }) => id === record.thread.id).name, `Read the logs. ${RULE}`);
      assert.deepEqual(await liveHandoffThreads(), [record.thread.id]);
      assert.doesNotMatch(resume.command, /PackedIn\]/);
    });

    it('loses the pages and keeps the words of the user in a later native compaction', async () => {
      const thread = await codex.resumeThread(record.thread.id);
      await thread.turn('Go on.');
      assert.equal(codex.standIn.requests.at(-1).images.length, pack.pages.length);
      await thread.compact();
      await thread.turn('And again.');
      const { images, text, toolOutputs } = codex.standIn.requests.at(-1);
      assert.deepEqual([images, toolOutputs], [[], []]);
      assert.ok(text.includes(RULE) && text.includes(pack.handoffPath));
    });
  });
}

describe('a handoff in a project that is connected to PackedIn', () => {
  let codex;
  before(async () => (codex = await startScene()));
  after(() => codex.stop());

  it("brings the project's memory as evidence, and lean communication through the hook", async () => {
    await connectAndTrust(codex);
    await cliJson(['memory', 'add', 'The ledger logs are rotated by logkeeper at midnight.'], { cwd: codex.project });
    await changeSettings({ leanCommunication: 'brief' });
    await handOff(writtenSession(codex).writeToHome());
    const { toolOutputs, userTexts, text } = codex.standIn.requests.find(isFirstTurn);
    assert.match(toolOutputs.join(''), /## Project memory \[DERIVED[^]*logkeeper/);
    assert.doesNotMatch(userTexts.join(), /logkeeper/);
    assert.match(text, /turned on lean communication/);
  });
});
