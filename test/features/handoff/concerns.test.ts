// What a handoff waits for, asks about and tells the new thread.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { storeCheckpoint } from '../../../src/core/checkpoint/store';
import { recordWorkTree } from '../../../src/core/work-tree/record';
import { continueSession } from '../../../src/features/handoff/continue';
import { corpusRollouts, describeWithCorpus } from '../../harness/corpus';
import { readingModel } from '../../harness/stand-in-reader';
import { fileHash, handOff, isCheck, lastTurnSettings, liveHandoffThreads, startScene, writtenSession } from './scene';

const AN_HOUR_AGO = new Date(Date.now() - 3_600_000);
const CARRY_ON = /^\[PackedIn\] Verify .* carry on/;

describe('before and around a handoff', () => {
  let codex;
  before(async () => (codex = await startScene()));
  beforeEach(() => {
    codex.standIn.reset();
    codex.standIn.handle(readingModel());
  });
  after(() => codex.stop());

  /** The one concern that a handoff raises, which must come before any call to the model. */
  async function concernAbout(sessionPath) {
    const traces = async () => [codex.standIn.requests.length, await liveHandoffThreads(), fileHash(sessionPath)];
    const before = await traces();
    const { concerns } = await continueSession({ sessionPath });
    assert.equal(concerns.length, 1, JSON.stringify(concerns));
    assert.deepEqual(await traces(), before);
    return `${concerns[0].kind}: ${concerns[0].message}`;
  }

  it('waits for the turn in flight, and packs its end', async () => {
    const session = writtenSession(codex).user('Count them.');
    const onProgress = ({ step }) =>
      step === 'waiting' && session.answer('There are 900 batches.').count(200_000).writeToHome();
    const { resume } = await handOff(session.writeToHome(), {}, { onProgress });
    assert.match(codex.standIn.requests.at(-1).text, /900 batches/);
    assert.doesNotMatch(resume.args.at(-1), CARRY_ON);
  });

  it('asks about a turn that has gone quiet, and then tells the new thread to carry on', async () => {
    const file = writtenSession(codex)
      .user('Migrate.')
      .tool('exec_command', { cmd: 'npm run migrate' })
      .count(200_000)
      .writeToHome();
    fs.utimesSync(file, AN_HOUR_AGO, AN_HOUR_AGO);
    assert.match(await concernAbout(file), /^turn-in-flight: .*may have been killed/);
    const { resume } = await handOff(file, { accept: ['turn-in-flight'] });
    assert.match(resume.args.at(-1), CARRY_ON);
  });

  it('tells the new thread to carry on where the agent asked for the handoff', async () => {
    const session = writtenSession(codex);
    const workTree = await recordWorkTree(codex.project, []);
    await storeCheckpoint({
      threadId: session.threadId,
      author: 'agent',
      reason: 'Full.',
      next: 'Test.',
      handoff: true,
      workTree,
    });
    assert.match((await handOff(session.writeToHome())).resume.args.at(-1), CARRY_ON);
  });

  it('works at 40% of the window, and asks before handing the same session off again', async () => {
    const file = writtenSession(codex, { usedTokens: 103_000 }).writeToHome();
    const { record } = await handOff(file);
    assert.match(await concernAbout(file), new RegExp(`^superseded: .*${record.thread.id}`));
  });

  it('gives figures for a handoff that would free little', async () => {
    const file = writtenSession(codex, { usedTokens: 31_000 }).writeToHome();
    assert.match(
      await concernAbout(file),
      /^little-gain: .*has 31,000 tokens, and a new one would start with about [\d,]+/,
    );
  });

  it('lets the context grow after a native compaction, to restore the working set', async () => {
    const { record } = await handOff(writtenSession(codex).compact('Logs were read.').count(4000).writeToHome());
    assert.match(record.warnings.join(), /restores what it dropped: .*from 4,000 to/);
    assert.ok(record.sent.pages > 0 && record.context.after > record.context.before);
  });

  it('names a directory that is gone and a provider that is unknown, and then only narrows', async () => {
    const file = writtenSession(codex, {
      cwd: path.join(codex.project, 'gone'),
      meta: { model_provider: 'elsewhere' },
    }).writeToHome();
    assert.match(await concernAbout(file), /^not-carried: The directory .*gone is gone.*provider "elsewhere"/);
    const { record } = await handOff(file, { accept: ['not-carried'] });
    assert.equal(lastTurnSettings(record.thread.path).sandbox_policy.type, 'read-only');
  });

  function moveOnDuringAcks(session, times) {
    let count = 0;
    codex.standIn.handle((request) => {
      if (isCheck(request) && count++ < times)
        session.user(`Late request ${count}.`).answer('Noted.').count(200_000).writeToHome();
    });
  }

  it('packs again once if the session moves on', async () => {
    const session = writtenSession(codex);
    const threads = await liveHandoffThreads();
    moveOnDuringAcks(session, 1);
    const { record } = await handOff(session.writeToHome());
    assert.match(codex.standIn.requests.at(-1).userTexts.join(), /Late request 1/);
    assert.deepEqual(await liveHandoffThreads(), [record.thread.id, ...threads]);
  });

  it('asks if it moves on twice', async () => {
    const session = writtenSession(codex);
    const threads = await liveHandoffThreads();
    moveOnDuringAcks(session, Infinity);
    const { concerns } = await continueSession({ sessionPath: session.writeToHome(), summary: false });
    assert.deepEqual([concerns[0].kind, await liveHandoffThreads()], ['moved-on', threads]);
    const { record } = await handOff(session.writeToHome(), { accept: ['moved-on'] });
    assert.match(record.warnings.join(), /lacks its latest steps/);
  });

  describeWithCorpus('real sessions', () => {
    for (const name of ['v034-cli-window-full', 'v142-cli-compact2-small-window']) {
      it(`hands off ${name} within its bytes, and leaves it unchanged`, async () => {
        const file = corpusRollouts('public').find((candidate) => candidate.includes(name));
        const hash = fileHash(file);
        const { record } = await handOff(file, {
          summary: true,
          accept: ['not-carried', 'turn-in-flight', 'little-gain'],
        });
        const { body, images } = codex.standIn.requests.at(-1);
        assert.ok(images.length > 0 && record.acks.every(({ passed }) => passed));
        assert.ok(record.sent.bytes < 3_500_000);
        assert.doesNotMatch(JSON.stringify(body.input), /encrypted_content/);
        assert.equal(fileHash(file), hash);
      });
    }
  });
});
