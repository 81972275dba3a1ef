// Faults of the process and the disk, against the built command line.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { listHandoffs } from '../../../src/features/handoff/records';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { checkPack } from '../../../src/core/pack/check';
import { listPacks, readPackContents } from '../../../src/core/pack/store';
import { Random } from '../../../src/features/sample/random';
import { findThread } from '../../../src/agents/shared/sessions/discover';
import { CLI, cliJson } from '../../harness/cli';
import { eventually } from '../../harness/eventually';
import {
  fileHash,
  handOff,
  isCheck,
  isFirstTurn,
  liveHandoffThreads,
  processesOf,
  startScene,
  writtenSession,
} from './scene';

const KILLS_OF_EACH_COMMAND = 50;

describe('faults', () => {
  let codex, session, sessionPath, hash;
  beforeEach(async () => {
    codex = await startScene();
    session = writtenSession(codex);
    sessionPath = session.writeToHome();
    hash = fileHash(sessionPath);
  });
  afterEach(async () => {
    await codex.stop();
    assert.equal(fileHash(sessionPath), hash);
  });

  const start = (...args) => spawn(process.execPath, [CLI, ...args], { stdio: 'ignore' });
  const codexHasGone = () => eventually(() => assert.deepEqual(processesOf(codex), []));

  /** Spares a test the half minute for which a killed handoff's lock is respected. */
  function ageLock() {
    const lock = path.join(codex.store, 'handoff-locks', `${session.threadId}.lock`);
    if (fs.existsSync(lock)) fs.utimesSync(lock, 1000, 1000);
  }

  async function assertPacksWhole() {
    for (const pack of await listPacks()) {
      await checkPack(pack);
      await Promise.all([readPackContents(pack), readPackEvents(pack)]);
      for (const file of [pack.handoffPath, pack.transcriptPath]) assert.ok(fs.statSync(file).size > 0);
    }
  }

  /** Kills a command at random moments of its run. Each run has a budget of its own, and so writes a new pack. */
  async function killRepeatedly(args, random) {
    const began = Date.now();
    await cliJson(args);
    let span = Date.now() - began;
    for (let kills = 0, budget = 20_000; kills < KILLS_OF_EACH_COMMAND; budget++) {
      const child = start(...args, '--budget', String(budget));
      const moment = random.between(0, span);
      const timer = setTimeout(() => child.kill('SIGKILL'), moment);
      const [code, signal] = await once(child, 'exit');
      clearTimeout(timer);
      if (args[0] === 'continue') ageLock();
      assert.ok(signal || code === 0, `a run after ${kills} kills exited with ${code}`);
      if (signal) kills++;
      // A run that ended first is no kill, and shows that the span is too long.
      else span = moment;
    }
  }

  it('survives 100 kills at random moments of packing and handing off', async function () {
    this.timeout(900_000);
    const handoff = ['continue', sessionPath, '--no-launch'];
    await Promise.all([killRepeatedly(['pack', sessionPath], new Random(1)), killRepeatedly(handoff, new Random(2))]);
    await codexHasGone();
    await assertPacksWhole();
    await cliJson(handoff);
    const records = await listHandoffs();
    assert.ok(
      records.some(({ error }) => error === 'Its process was stopped.'),
      'no kill came late enough',
    );
    assert.deepEqual(
      records.filter(({ status, openThreadIds }) => status === 'running' || openThreadIds.length),
      [],
    );
    const handedOver = records.flatMap(({ thread }) => thread?.id ?? []);
    assert.deepEqual((await liveHandoffThreads()).sort(), handedOver.sort());
  });

  async function crashAt(isMoment) {
    let crashing = true;
    codex.standIn.handle((request) => (crashing && isMoment(request) ? { hang: true } : undefined));
    const child = start('continue', sessionPath, '--no-summary');
    await codex.standIn.waitForRequest(isMoment);
    child.kill('SIGKILL');
    await codexHasGone();
    ageLock();
    crashing = false;
    return (await liveHandoffThreads())[0];
  }

  it('archives the thread that a crash left, in the next handoff of any session', async () => {
    const left = await crashAt(isCheck);
    const { record } = await handOff(writtenSession(codex).writeToHome());
    assert.equal((await findThread(left)).archived, true);
    assert.match(record.warnings[0], /Archived 1 thread/);
  });

  it('leaves such a thread alone once the user has typed in it', async () => {
    const left = await crashAt(isFirstTurn);
    const thread = await codex.resumeThread(left);
    await thread.turn('I will use this one.');
    await thread.close();
    await handOff(sessionPath);
    assert.equal((await findThread(left)).archived, false);
  });

  it('gives four processes that pack one session at once the same whole pack', async () => {
    const packs = await Promise.all([1, 2, 3, 4].map(() => cliJson(['pack', sessionPath])));
    assert.deepEqual(fs.readdirSync(path.join(codex.store, 'packs')), [...new Set(packs.map(({ id }) => id))]);
    assert.equal((await listPacks()).length, 1);
    await assertPacksWhole();
  });

  it('lets one of four handoffs of one session succeed', async () => {
    let waiting = 0;
    const onProgress = ({ message }) => message.startsWith('Waiting for another handoff') && waiting++;
    codex.standIn.handle(() => eventually(() => assert.equal(waiting, 3)));
    const request = { summary: false, accept: ['superseded'] };
    const outcomes = await Promise.allSettled([1, 2, 3, 4].map(() => handOff(sessionPath, request, { onProgress })));
    assert.deepEqual(
      outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? outcome.reason.message : [])),
      Array(3).fill('Another handoff of this session has just finished.'),
    );
    assert.equal((await liveHandoffThreads()).length, 1);
  });

  it('reports a record of a newer format, leaves it alone and goes on', async () => {
    const file = path.join(codex.store, 'handoffs/later.json');
    fs.mkdirSync(path.dirname(file));
    fs.writeFileSync(file, '{"formatVersion":99,"status":"running"}');
    assert.match((await handOff(sessionPath)).record.warnings[0], /later.json has format version 99/);
    assert.equal(fs.readFileSync(file, 'utf8'), '{"formatVersion":99,"status":"running"}');
  });

  it('archives the new thread when the record cannot be written at the very end', async () => {
    const records = path.join(codex.store, 'handoffs');
    const onProgress = ({ step }) => {
      if (step !== 'finishing') return;
      fs.renameSync(records, `${records}-aside`);
      fs.writeFileSync(records, '');
    };
    await assert.rejects(handOff(sessionPath, {}, { onProgress }), /handoffs/);
    assert.deepEqual(await liveHandoffThreads(), []);
  });

  // Permissions do not bind root, so the store is a real file system, mounted where only this command can see it.
  const stores = {
    full: { options: 'size=24k', message: /The disk is full/ },
    'read-only': { options: 'ro', message: /file system is read-only/ },
  };
  // What memory learned before the disk filled is whole, and may stay.
  const ON_TMPFS = `
    mount -t tmpfs -o "$0" store "$PACKEDIN_HOME" || exit
    "$@"; echo "first $?"; find "$PACKEDIN_HOME" -type f ! -path '*/memory/*.json' | sed 's/^/left /'
    mount -o remount,rw,size=64m "$PACKEDIN_HOME"
    "$@" >/dev/null 2>&1; echo "second $?"`;
  for (const [name, { options, message }] of Object.entries(stores)) {
    for (const command of [['pack'], ['continue', '--no-summary']]) {
      it(`${command[0]} on a ${name} store says so, leaves nothing, and works once that is mended`, async () => {
        const args = [
          '--map-root-user',
          '--mount',
          'sh',
          '-c',
          ON_TMPFS,
          options,
          process.execPath,
          CLI,
          ...command,
          sessionPath,
        ];
        const { stdout, stderr } = await promisify(execFile)('unshare', args);
        assert.match(stderr, message);
        assert.equal(stdout, 'first 1\nsecond 0\n');
        assert.equal((await liveHandoffThreads()).length, command[0] === 'continue' ? 1 : 0);
      });
    }
  }
});
