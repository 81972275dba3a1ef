// What the new thread has once the real `codex resume` has opened it, on a terminal.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { threadActivity } from '../../../src/agents/codex/daemon';
import { continueSession } from '../../../src/features/handoff/continue';
import { addPin } from '../../../src/core/pack/pins';
import { openPack, readPackContents } from '../../../src/core/pack/store';
import { renderSections } from '../../../src/core/briefing/section';
import { CODEX_PROGRAMS } from '../../harness/codex';
import { scratchFolder } from '../../harness/isolate';
import { runInTerminal } from '../../harness/terminal';
import { changeConfig, growSession, handOff, isCheck, lastTurnSettings, startScene, writtenSession } from './scene';

const WIDEST_CONFIG = {
  sandbox_mode: 'danger-full-access',
  approval_policy: 'never',
  model_reasoning_effort: 'low',
  sandbox_workspace_write: { network_access: true, writable_roots: ['/var'] },
};

const PROFILES = { careful: { extends: ':workspace', filesystem: { '/opt/private': 'deny' } } };

for (const version of Object.keys(CODEX_PROGRAMS)) {
  describe(`a thread resumed after a handoff, with the ${version} Codex`, () => {
    // With an older model, the terminal would first offer an upgrade.
    const defaultModel = version === 'new' ? 'gpt-6.3-astra' : 'gpt-5.6-sol';
    let codex;
    beforeEach(async () => (codex = await startScene({ version })));
    afterEach(() => codex.stop());

    /** Runs the resume command, whose prompt to carry on makes Codex send a request. */
    async function resumeInTerminal(sessionPath, request = {}, launch = (resume) => resume) {
      const { record, resume } = await handOff(sessionPath, { carryOn: true, ...request });
      const terminal = runInTerminal(launch(resume));
      try {
        await terminal.waitForText(/Done\./);
      } finally {
        await terminal.stop();
      }
      const sent = codex.standIn.requests.findLast(({ prompt, kind }) => kind === 'turn' && /carry on/.test(prompt));
      return { record, resume, sent, settings: lastTurnSettings(record.thread.path) };
    }

    async function shortSession(params, overrides = {}) {
      const thread = await codex.startThread(params);
      await thread.turn('Think about the ledger.', [{ text: 'I have.', usedTokens: 200_000 }], overrides);
      return thread;
    }

    it('has the pages and a briefing of 150,000 characters, whole', async () => {
      const session = writtenSession(codex, { model: defaultModel });
      const manifestOf = (number) =>
        Array.from({ length: 40 }, (_, row) => `пакет ${number}.${row} 検査 accepted by the clearing desk`).join('\n');
      for (let number = 0; number < 110; number++)
        session.user(`Check these:\n${manifestOf(number)}`).answer('Checked.');
      // Pins are kept whole, so they make a long briefing: some in the user's role, and some as tool output.
      const pinned = (first) => Array.from({ length: 16 }, (_, number) => manifestOf(first + number)).join('\n');
      for (const first of [200, 300]) await addPin(session.threadId, pinned(first));
      for (const first of [400, 500, 600])
        await addPin(session.threadId, { kind: 'output', address: 'a7', text: pinned(first), results: [] });
      const { record, sent } = await resumeInTerminal(session.count(240_000).writeToHome(), { budget: 150_000 });
      const pack = await openPack(record.packId);
      const { sections } = await readPackContents(pack);
      assert.ok(renderSections(sections).length >= 150_000, `only ${renderSections(sections).length} characters`);
      assert.ok(pack.pages.length > 0);
      for (const { images, toolOutputs, userTexts } of [codex.standIn.requests.find(isCheck), sent]) {
        assert.deepEqual(
          images,
          pack.pages.map(({ path }) => fs.readFileSync(path)),
        );
        assert.equal(toolOutputs.join(''), renderSections(sections.filter(({ origin }) => origin !== 'user')));
        assert.ok(
          userTexts.some((text) => text.includes(renderSections(sections.filter(({ origin }) => origin === 'user')))),
        );
      }
    });

    it('keeps model, effort, sandbox, roots, network and approvals, when the shown command is pasted', async () => {
      const roots = [scratchFolder(`it's "odd" $HOME`)];
      const model = version === 'new' ? 'gpt-6.2-sol' : 'gpt-5.6-luna';
      const config = {
        model_reasoning_effort: 'xhigh',
        sandbox_workspace_write: { network_access: true, writable_roots: roots },
      };
      const source = await growSession(codex, { model, approvalPolicy: 'on-request', config });
      const paste = ({ command }) => ({ program: 'sh', args: ['-c', command], cwd: '/' });
      const { settings, sent } = await resumeInTerminal(source.path, {}, paste);
      assert.deepEqual(settings, lastTurnSettings(source.path));
      assert.deepEqual([settings.sandbox_policy.network_access, settings.sandbox_policy.writable_roots], [true, roots]);
      assert.deepEqual([sent.body.model, sent.body.reasoning.effort], [model, 'xhigh']);
    });

    it('passes no -c where nothing would be lost, and so opens in the daemon with its tier', async () => {
      const config = { model_reasoning_effort: 'high', sandbox_workspace_write: { writable_roots: [scratchFolder()] } };
      const source = await shortSession({
        model: defaultModel,
        serviceTier: 'priority',
        approvalPolicy: 'on-request',
        config,
      });
      const { record, resume, settings, sent } = await resumeInTerminal(source.path);
      assert.ok(!resume.args.includes('-c'), resume.command);
      assert.deepEqual(settings, lastTurnSettings(source.path));
      // The old Codex records no tier, and has no daemon.
      if (version === 'new')
        assert.deepEqual([sent.body.service_tier, Boolean(await threadActivity(record.thread.id))], ['priority', true]);
    });

    const granular = { granular: { sandbox_approval: true, rules: false, mcp_elicitations: false } };
    for (const [sandbox, approvalPolicy] of [
      ['workspace-write', 'untrusted'],
      ['read-only', granular],
    ]) {
      it(`stays ${sandbox} with its approval policy although config.toml now allows everything`, async () => {
        const source = await shortSession({ sandbox, approvalPolicy, config: { model_reasoning_effort: 'high' } });
        changeConfig(codex, WIDEST_CONFIG);
        const { settings, resume } = await resumeInTerminal(source.path);
        assert.deepEqual(settings, lastTurnSettings(source.path));
        // Windows PowerShell 5.1 would drop it.
        assert.doesNotMatch(resume.args.join(' '), /"/);
      });
    }

    it('keeps Plan mode, or says up front that it cannot and is read-only', async () => {
      const settings = { model: defaultModel, reasoning_effort: 'high' };
      const source = await shortSession({}, { collaborationMode: { mode: 'plan', settings } });
      if (version === 'new') {
        assert.deepEqual((await resumeInTerminal(source.path)).settings, {
          ...lastTurnSettings(source.path),
          mode: 'plan',
        });
        return;
      }
      const { concerns } = await continueSession({ sessionPath: source.path });
      assert.match(concerns[0].message, /Plan mode/);
      assert.equal(codex.standIn.requests.length, 1);
      const resumed = await resumeInTerminal(source.path, { accept: ['not-carried'] });
      assert.equal(resumed.settings.sandbox_policy.type, 'read-only');
    });

    it('keeps a rule that denies a path, or does not go on', async () => {
      changeConfig(codex, { permissions: PROFILES, default_permissions: ':workspace' });
      const source = await shortSession({ sandbox: undefined, permissions: 'careful' });
      if (version === 'old') {
        await assert.rejects(continueSession({ sessionPath: source.path }), /would widen what the agent may do/);
        changeConfig(codex, { default_permissions: 'careful' });
      }
      const { settings } = await resumeInTerminal(source.path, { accept: version === 'old' ? ['not-carried'] : [] });
      assert.match(JSON.stringify(settings.permission_profile), /opt\/private/);
      assert.deepEqual(settings, lastTurnSettings(source.path));
    });
  });
}
