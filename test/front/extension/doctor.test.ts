import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { packSession } from '../../../src/features/pack/pack-session';
import { saveRestore } from '../../../src/features/restore/records';
import { claudeLog } from '../../harness/claude-log-builder';
import { cliJson, runCli } from '../../harness/cli';
import { startCodex } from '../../harness/codex';
import { scratchFolder } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

describe('packedin doctor', () => {
  let codex;
  afterEach(() => codex.stop());

  async function doctor(env = {}) {
    const { status, stdout } = await runCli(['doctor', '--json'], { cwd: codex.project, env });
    const { ok, checks } = JSON.parse(stdout);
    assert.equal(status, ok ? 0 : 1);
    const lines = checks.map((check) => [check.id, `${check.status}: ${check.summary} ${check.remedy ?? ''}`]);
    return { ok, ...Object.fromEntries(lines) };
  }

  /** The provider stays the stand-in on loopback. */
  function addToProvider(line) {
    const file = path.join(codex.home, 'config.toml');
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('wire_api', `${line}\nwire_api`));
  }

  for (const [version, number] of [
    ['new', '0.177.3'],
    ['old', '0.144.6'],
  ]) {
    it(`passes a sound set-up with Codex ${number}, calls no model, and notices a missing sign-in`, async () => {
      codex = await startCodex({ version });
      rollout({ cwd: codex.project }).writeToHome();
      const sound = await doctor();
      assert.equal(sound.ok, true);
      assert.equal(sound.version, `ok: ${number}. `);
      assert.match(sound.sessions, /^ok: 1 session in .*, 1 of them here/);
      assert.match(sound.connection, /^warning: .*packedin setup/);
      assert.doesNotMatch(Object.entries(sound).join(), /claude/i);
      addToProvider('requires_openai_auth = true');
      assert.match((await doctor())['sign-in'], /^problem: Codex is not signed in. Run "codex login"/);
      fs.writeFileSync(path.join(codex.home, 'auth.json'), '{"OPENAI_API_KEY": "made-up"}');
      assert.match((await doctor())['sign-in'], /^ok: Signed in with an API key/);
      assert.deepEqual(codex.standIn.requests, []);
    });
  }

  it("names the variable that a provider's key is missing from", async () => {
    codex = await startCodex();
    addToProvider('env_key = "STAND_IN_KEY"');
    assert.match((await doctor())['sign-in'], /^problem: .*STAND_IN_KEY, which is not set/);
    assert.match((await doctor({ STAND_IN_KEY: 'made-up' }))['sign-in'], /^ok: (?!.*made-up)/);
  });

  it('reports a missing or wrong program and an unusable store, and goes on with the other checks', async () => {
    codex = await startCodex();
    const file = path.join(scratchFolder(), 'other.js');
    fs.writeFileSync(file, 'console.log("hello")');
    const missing = await doctor({ PACKEDIN_CODEX: `${file}.gone`, PACKEDIN_HOME: file });
    assert.match(missing.codex, /^problem: Codex was not found/);
    assert.match(missing.store, /^problem: .* cannot be written to. .*PACKEDIN_HOME/);
    assert.match(missing.sessions, /^warning: .*CODEX_HOME/);
    assert.match((await doctor({ PACKEDIN_CODEX: file })).version, /^problem: .* does not answer --version as Codex/);
  });

  it('says once that there is no agent, and tells what became of the latest restore', async () => {
    codex = await startCodex();
    const nothing = { PACKEDIN_CODEX: 'none' };
    const restore = { threadId: 'one', time: '2026-01-02T00:00:00Z', outcome: 'failed', tokens: 9000, pages: 2 };
    await saveRestore({ ...restore, cause: 'misread', reason: 'The model could not read the pages: 0 of 2.' });
    await saveRestore({ ...restore, threadId: 'two', time: '2026-01-01T00:00:00Z', outcome: 'verified' });
    const failed = await doctor(nothing);
    assert.match(failed.codex, /^problem: No agent was found\. Install Codex or Claude Code/);
    assert.match(
      failed.restores,
      /^warning: .*check failed.*0 of 2.*as text instead.*but text\. Thread one\. Run `packedin calibrate`/,
    );
    await saveRestore({ ...restore, threadId: 'two', time: '2026-01-03T00:00:00Z', outcome: 'verified' });
    assert.match((await doctor(nothing)).restores, /^ok: .*verified/);
  });

  it("does not let one agent's restore hide that the other's failed, while that one is connected", async () => {
    codex = await startCodex();
    const [ofCodex, ofClaude] = [rollout().user('Work.'), claudeLog().user('Work.')];
    for (const log of [ofCodex, ofClaude]) log.writeToHome();
    const size = { tokens: 9000, pages: 2 };
    await saveRestore({ threadId: ofCodex.threadId, time: '2026-01-01T00:00:00Z', outcome: 'failed', ...size });
    await saveRestore({ threadId: ofClaude.threadId, time: '2026-01-02T00:00:00Z', outcome: 'verified', ...size });
    assert.match((await doctor()).restores, /^ok: 2 compactions/);
    await cliJson(['setup'], { env: codex.env });
    assert.match((await doctor()).restores, /^warning: Codex's latest: .*check failed/);
  });

  it('finds a damaged pack and a store that others can read, and says so in plain text', async () => {
    codex = await startCodex();
    const pack = await packSession({ sessionPath: rollout().user('Work.').answer('Done.').write() });
    fs.chmodSync(codex.store, 0o755);
    assert.match((await doctor()).store, /^warning: Other users/);
    fs.rmSync(pack.transcriptPath);
    const { status, stdout } = await runCli(['doctor']);
    assert.equal(status, 0);
    assert.match(stdout, /^warning +Store +1 pack in .* cannot be used\.\n +A file of pack \w+ is missing/m);
  });
});
