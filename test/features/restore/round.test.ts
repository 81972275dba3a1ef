// A restore must never make things worse. These play Codex's part on made-up rollouts, with the real builder.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { codexConnector } from '../../../src/agents/codex/setup/connection';
import { rememberImages } from '../../../src/agents/codex/limits/image-support';
import { launcherPath } from '../../../src/agents/shared/setup/launcher';
import { checkPack } from '../../../src/core/pack/check';
import { deletePack, openPack } from '../../../src/core/pack/store';
import { modelKey } from '../../../src/features/follow-up/model';
import { readFollowedThread, saveFollowedThread } from '../../../src/features/follow-up/store';
import { rememberDensity } from '../../../src/features/handoff/densities';
import { allowance, countCloseCompactions, sizeForUsage } from '../../../src/features/restore/allowance';
import { confirmRestore } from '../../../src/features/restore/confirm';
import { listKeptPages } from '../../../src/features/restore/kept-pages';
import { listRestores } from '../../../src/features/restore/records';
import { readState, waitForBuild } from '../../../src/features/restore/round';
import { sendRestore } from '../../../src/features/restore/send';
import { writeRestoreSize } from '../../../src/features/restore/settings';
import { respondTo } from '../../../src/front/hook/respond';
import { startServer } from '../../harness/agent';
import { cliJson, runCli } from '../../harness/cli';
import { eventually } from '../../harness/eventually';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { logCompaction, logHookText, logRestore } from '../../harness/live-log';
import { rollout } from '../../harness/rollout-builder';
import { takeChecks } from '../../harness/stand-in-reader';

const PATIENT_MS = 100_000;
const listing = (name) =>
  Array.from({ length: 300 }, (_, line) => `const ${name}${line} = rate(${line * 7919});`).join('\n');

describe('a round of restore', () => {
  let homes, session, file, threadId;
  beforeEach(async () => {
    homes = useFreshHomes();
    // The builder then knows no catalogue of models, and starts no Codex.
    process.env.PACKEDIN_CODEX = path.join(homes.store, 'no-codex');
    await (await codexConnector.plan({ remove: false })).apply();
    session = rollout({ cwd: scratchFolder() }).user('Check the rates.').count(10_000);
    for (const name of ['alpha', 'beta', 'gamma']) session.command(`cat ${name}.ts`, listing(name));
    [file, threadId] = [session.count(245_000).writeToHome(), session.threadId];
  });
  afterEach(() => delete process.env.PACKEDIN_CODEX);

  const thread = () => ({ threadId, rollout: file });
  async function hook(event, fields = {}) {
    const reply = await respondTo({ event, transcriptPath: file, cwd: homes.store, ...fields });
    if (reply.forAgent) logHookText(file, reply.forAgent);
    return reply;
  }
  const send = (waitMs = PATIENT_MS, part = 1) => sendRestore({ ...thread(), part, showsImages: true, waitMs });
  /** The call, its record in the log, and the hook that follows it. */
  async function restore(waitMs?, part?) {
    const result = await send(waitMs, part);
    logRestore(file, result);
    return { ...result, ...(await hook('PostToolUse')) };
  }
  const confirm = ({ pngs, text }) => confirmRestore(thread(), takeChecks(pngs, text));
  const built = async () => (await waitForBuild(thread(), Date.now() + PATIENT_MS)).round.build;
  const builder = async () => (await readState(threadId)).builder.processId;
  const last = async () => (await listRestores(threadId)).at(-1);
  const status = async () => /^The last one +(.*)/m.exec((await runCli(['status', file])).stdout)?.[1];
  const stateFile = () => path.join(homes.store, 'compactions', threadId, 'round.json');
  const writeCompaction = (usedTokens?) => logCompaction(file, usedTokens);
  async function compact(trigger = 'auto', usedTokens?) {
    await hook('PreCompact', { trigger });
    await built();
    writeCompaction(usedTokens);
    return hook('SessionStart', { source: 'compact' });
  }

  it('takes at most a third of the room under a limit that the user lowered, by the count that Codex then gives', async () => {
    const config = path.join(homes.codexHome, 'config.toml');
    fs.writeFileSync(config, `model_auto_compact_token_limit = 60000\n${fs.readFileSync(config, 'utf8')}`);
    await compact('manual', 49_500);
    const estimated = await openPack((await built()).packId);
    await restore();
    const { tokens } = await last();
    const { total } = estimated.manifest.tokens;
    assert.ok(total > 3500 && tokens > 0 && tokens <= 3500, `${tokens} tokens, after ${total}`);
  });

  it('shrinks near the usage limit, and says why', async () => {
    const sizes = [null, 79, 80, 90].map((percent) => sizeForUsage('balanced', 100_000, percent).tokens);
    assert.deepEqual(sizes, [20_000, 20_000, 8000, 4000]);
    const primary = { used_percent: 96, resets_at: Date.now() / 1000 + 3600 };
    session.event('token_count', { info: null, rate_limits: { primary } }).writeToHome();
    await compact();
    await confirm(await restore());
    assert.equal((await openPack((await last()).packId)).manifest.budget, 10_336);
    assert.match(await status(), /, verified\. It was kept small, because your account is near its usage limit\.$/);
  });

  it('sends the map to a model that keeps reading its pages again, and says so', async () => {
    const restored = { tokens: 9000, requests: 40, editsFromPack: 0, heldAgain: 7000, fileTokens: 8000, isMap: false };
    const figures = { isOver: true, requests: 40, edits: 3, failedEdits: 0, readAgain: 7000, restore: restored };
    const model = modelKey((await session.read()).settings);
    const followUps = ['a1', 'a2', 'a3'].map((address) => ({ address, model, ...figures }));
    await saveFollowedThread({ threadId: 'earlier', agent: 'codex', followUps });
    fs.writeFileSync(path.join((await session.read()).meta.cwd, 'alpha.ts'), listing('alpha'));
    for (const name of ['one', 'two', 'three']) session.command(`echo ${name}`, name);
    session.count(245_000).writeToHome();
    await compact();
    const sent = await restore();
    await confirm(sent);
    assert.deepEqual([sent.pngs, sent.text.includes('const alpha1 ')], [[], false]);
    assert.match(sent.text, /Map of the files left out[^]*alpha\.ts/);
    assert.match(await status(), /kept reading again the files on its pages/);
    await hook('PreCompact', { trigger: 'manual' });
    await eventually(async () => assert.equal((await readFollowedThread(threadId)).followUps[0].restore.isMap, true));
  });

  it('moves a model to denser type after it has read the trial in three checks', async () => {
    const densities = [];
    for (let round = 0; round < 4; round++) {
      await compact('manual');
      await confirm(await restore());
      densities.push((await last()).density);
    }
    assert.deepEqual(densities, ['standard', 'standard', 'standard', 'dense']);
  });

  it('stands aside where there is no room, gives the short text, and tells the user why', async () => {
    await compact('auto', 243_000);
    const { text, forUser } = await restore();
    assert.match(text, /No pack is sent[^]*gamma\.ts/);
    assert.deepEqual([(await last()).outcome, (await last()).tokens], ['stood-aside', 0]);
    assert.match(forUser, /not restored: Only about 1,800 tokens were left/);
    assert.equal((await hook('Stop')).forUser, '');
  });

  it('halves for each compaction that comes close after another, and then stands aside', async () => {
    const roomy = { wantedTokens: 48_000, limitTokens: 244_800, usedTokens: 20_000 };
    const sizeAfter = async (write) => {
      const { events } = await write(session).read();
      return allowance({ ...roomy, closeInARow: countCloseCompactions(events) }).tokens;
    };
    const soon = (writer) => writer.compact().command('ls');
    assert.deepEqual(
      [await sizeAfter(soon), await sizeAfter(soon), await sizeAfter(soon)],
      [24_000, 12_000, undefined],
    );
    session.count(245_000).writeToHome();
    const { forAgent, forUser } = await compact();
    assert.doesNotMatch(forAgent, /call the restore tool/);
    assert.match(forUser, /not restored: Compactions were coming close together/);
    assert.equal(
      await sizeAfter((writer) => ['a', 'b', 'c', 'd', 'e'].reduce((each, name) => each.command(name), writer)),
      48_000,
    );
  });

  it('starts again after a builder is killed, and after the pack is deleted', async () => {
    await hook('PreCompact', { trigger: 'auto' });
    process.kill(await builder(), 'SIGKILL');
    writeCompaction();
    assert.match((await hook('SessionStart', { source: 'compact' })).forAgent, /call the restore tool/);
    await deletePack((await built()).packId);
    assert.ok((await restore()).pngs.length > 0);
  });

  it('lets the agent go on while a build is slow, and tells it when the pack is ready', async () => {
    await hook('PreCompact', { trigger: 'auto' });
    const slow = await builder();
    process.kill(slow, 'SIGSTOP');
    try {
      writeCompaction();
      await hook('SessionStart', { source: 'compact' });
      assert.match((await restore(0)).text, /still being built/);
      assert.equal((await hook('PostToolUse')).forAgent, '');
    } finally {
      process.kill(slow, 'SIGCONT');
    }
    await built();
    assert.match((await hook('PostToolUse')).forAgent, /Your pack is ready/);
    assert.ok((await restore()).pngs.length > 0);
  });

  describe('after a hook is killed while it makes the short text', () => {
    beforeEach(async () => {
      await writeRestoreSize('off');
      await hook('PreCompact', { trigger: 'auto' });
      const slow = await builder();
      process.kill(slow, 'SIGSTOP');
      try {
        writeCompaction();
        const doomed = spawn(launcherPath(), ['hook'], { detached: true });
        const input = { transcript_path: file, hook_event_name: 'SessionStart', source: 'compact' };
        doomed.stdin.end(JSON.stringify(input));
        await eventually(async () => assert.ok((await readState(threadId)).phase.firstTry));
        process.kill(-doomed.pid, 'SIGKILL');
      } finally {
        process.kill(slow, 'SIGCONT');
      }
      await built();
    });

    it('gives the text with the next hook, once', async () => {
      assert.match((await hook('PostToolUse')).forAgent, /gamma\.ts/);
      assert.equal((await hook('PostToolUse')).forAgent, '');
    });

    it('points to recall when the tries have gone on too long', async () => {
      fs.writeFileSync(stateFile(), fs.readFileSync(stateFile(), 'utf8').replace(/"firstTry": \d+/, '"firstTry": 0'));
      assert.match((await hook('PostToolUse')).forAgent, /^[^\n]*use the recall tool[^\n]*$/);
      assert.equal((await hook('PostToolUse')).forAgent, '');
    });
  });

  it('gives up on a build that always fails, with the cause', async () => {
    fs.writeFileSync(path.join(homes.store, 'packs'), 'in the way');
    assert.match((await compact()).forAgent, /gamma\.ts/);
    assert.match((await last()).reason, /could not be built.*packs/);
  });

  it('sends the pages to one of two calls, marks the check once, and says so in one line', async () => {
    assert.match((await restore()).text, /nothing to restore/);
    await compact();
    const results = await Promise.all([send(), send()]);
    assert.equal(await last(), undefined, 'The log does not show the pack yet.');
    for (const result of results) logRestore(file, result);
    const [{ pngs, text }, ...others] = results.filter((result) => result.pngs);
    assert.deepEqual([others, (await hook('PostToolUse')).forUser, (await last()).outcome], [[], '', 'unverified']);
    assert.match((await confirmRestore(thread(), takeChecks(pngs, text))).text, /Verified/);
    assert.match((await confirmRestore(thread(), takeChecks([], ''))).text, /taken already/);
    assert.match((await hook('PostToolUse')).forUser, /^PackedIn: restored [\d,]+ tokens \(\d pages?\), verified$/);
    assert.equal((await hook('Stop')).forUser, '');
  });

  describe('through the MCP server', () => {
    let server;
    beforeEach(async () => (server = await startServer(homes.store)));
    afterEach(() => server.close());

    /** Node refuses this flag, so the launcher has an answer only if it needs no Node. */
    function hookWithoutNode() {
      const input = JSON.stringify({ transcript_path: file, hook_event_name: 'PostToolUse', tool_input: {} });
      const env = { ...process.env, NODE_OPTIONS: '--no-such-flag' };
      const { stdout, stderr } = spawnSync(launcherPath(), ['hook'], { input, env, encoding: 'utf8' });
      return stderr ? 'needs Node' : stdout;
    }

    it('starts no Node after restore or confirm, and shows the line once', async () => {
      await compact();
      await server.call(threadId, 'restore');
      assert.equal(hookWithoutNode(), 'needs Node', 'A script that got no pages is still owed a reminder.');
      const [{ text }, ...images] = (await server.call(threadId, 'restore', { shows_images: true })).content;
      assert.equal(hookWithoutNode(), '');
      const pngs = images.map(({ data }) => Buffer.from(data, 'base64'));
      logRestore(file, { text, pngs });
      await server.call(threadId, 'confirm', takeChecks(pngs, text));
      assert.match(JSON.parse(hookWithoutNode()).systemMessage, /^PackedIn: restored .*, verified$/);
      assert.deepEqual([hookWithoutNode(), (await hook('Stop')).forUser], ['', '']);
    });

    it('gives a line that no launcher showed to one of the next hooks', async () => {
      await compact('auto', 243_000);
      await server.call(threadId, 'restore');
      const replies = await Promise.all([hook('PostToolUse'), hook('PostToolUse')]);
      assert.match(replies.map(({ forUser }) => forUser).join(''), /^PackedIn: not restored: [^:]*$/);
      assert.equal(hookWithoutNode(), '');
    });
  });

  it('sends a pack that has no index, and is sound and can be searched all the same', async () => {
    await compact();
    await restore();
    const pack = await openPack((await last()).packId);
    assert.ok(!fs.existsSync(path.join(pack.dir, 'index.sqlite')));
    await checkPack(pack);
    assert.match(JSON.stringify(await cliJson(['recall', 'rates', '--pack', pack.id])), /Check the rates/);
  });

  it('tells the user at the end of the turn that the check was never taken', async () => {
    await compact();
    await restore();
    assert.match((await hook('Stop')).forUser, /unverified$/);
    assert.equal((await last()).density, 'standard');
  });

  it('keeps the pages and the check through a compaction that was interrupted, and sends nothing again', async () => {
    await compact();
    const sent = await restore();
    const pages = await listKeptPages(threadId);
    await hook('PreCompact', { trigger: 'manual' });
    await built();
    await hook('UserPromptSubmit', { prompt: 'I stopped that.' });
    assert.deepEqual([await listKeptPages(threadId), pages.length], [pages, sent.pngs.length]);
    assert.match((await restore()).text, /not sent twice/);
    assert.match((await confirm(sent)).text, /Verified/);
  });

  it('does not call a pack delivered whose page the log lacks, however right the answers', async () => {
    await compact();
    const sent = await send();
    logRestore(file, { ...sent, pngs: sent.pngs.slice(1) });
    assert.match((await confirm(sent)).text, /no check to take/);
    const { forAgent, forUser } = await hook('PostToolUse');
    assert.match(forAgent, /gamma\.ts/);
    assert.match(forUser, /restored only in part/);
  });

  it("restores a compaction that no hook announced, and until then shows no earlier one's outcome", async () => {
    await compact();
    await confirm(await restore());
    assert.match((await hook('Stop')).forUser, /, verified$/);
    writeCompaction();
    assert.match(await status(), /^not restored: PackedIn's hooks did not finish/);
    assert.match((await hook('UserPromptSubmit', { prompt: 'Go on.' })).forAgent, /call the restore tool/);
    assert.equal(await status(), 'restoring');
    await confirm(await restore());
    assert.match(await status(), /, verified$/);
    assert.equal(new Set((await listRestores(threadId)).map(({ compactionAddress }) => compactionAddress)).size, 2);
  });

  it('gives the short text and the cause, once, where the store cannot be written', async () => {
    // Permissions would not stop a test that runs as root.
    const blocked = path.join(homes.store, 'compactions');
    fs.writeFileSync(blocked, 'in the way');
    await assert.rejects(hook('PreCompact', { trigger: 'auto' }));
    writeCompaction();
    const { forAgent, forUser } = await hook('SessionStart', { source: 'compact' });
    assert.match(forAgent, /gamma\.ts/);
    assert.match(forUser, /^PackedIn: not restored: PackedIn could not use its store\. ENOTDIR/);
    fs.rmSync(blocked);
    assert.deepEqual(await hook('Stop'), { forAgent: '', forUser: '' });
  });

  it('goes on from a state of format 1, and sends no pack that the log shows already', async () => {
    const start = { threadId, rollout: file, time: new Date().toISOString(), automatic: true, sendsPack: true };
    const flags = {
      compacted: true,
      buildsStarted: 1,
      owed: 'reminder',
      sentParts: [],
      checked: false,
      userWasTold: false,
    };
    const writeFormat1 = () => fs.writeFileSync(stateFile(), JSON.stringify({ formatVersion: 1, ...start, ...flags }));
    await compact();
    writeFormat1();
    assert.ok((await restore()).pngs.length > 0);
    writeFormat1();
    assert.deepEqual(await hook('Stop'), { forAgent: '', forUser: '' });
    assert.match((await restore()).text, /nothing to restore/);
  });

  it('follows an agent whose log shows the compaction only after the hooks have spoken of it', async () => {
    await hook('PreCompact', { trigger: 'auto' });
    assert.match((await hook('SessionStart', { source: 'compact' })).forAgent, /call the restore tool/);
    writeCompaction();
    assert.match((await confirm(await restore())).text, /Verified/);
    assert.deepEqual(
      (await listRestores(threadId)).map(({ outcome }) => outcome),
      ['verified'],
    );
  });

  it("sends text to another provider's unknown model until it is calibrated", async () => {
    const [header, ...rest] = session.lines;
    const { payload, ...envelope } = JSON.parse(header);
    session.lines.splice(
      0,
      Infinity,
      JSON.stringify({ ...envelope, payload: { ...payload, model_provider: 'local' } }),
      ...rest,
    );
    session.writeToHome();
    await compact();
    assert.deepEqual((await restore()).pngs, []);
    const { model } = (await session.read()).settings;
    await rememberDensity({ provider: 'local', model, density: 'dense', setBy: 'calibration' });
    await rememberImages({ provider: 'local', model });
    await compact('manual');
    await restore();
    assert.deepEqual(
      (await listRestores(threadId)).map(({ density }) => density),
      ['text', 'dense'],
    );
  });

  it('sends no pack when it is turned off, and follows the size that was chosen', async () => {
    await cliJson(['setup', '--restore', 'off']);
    assert.doesNotMatch((await compact()).forAgent, /call the restore tool/);
    assert.match((await restore()).text, /Restores are off/);
    await writeRestoreSize('lean');
    await compact('manual');
    await restore();
    assert.equal((await openPack((await last()).packId)).manifest.budget, 20_672);
  });
});
