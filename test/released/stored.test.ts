// These assert what was stored, and never the wording around it, which any release may change.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { rememberImages } from '../../src/agents/codex/limits/image-support';
import { checkPack } from '../../src/core/pack/check';
import { listPacks, openPack, readPackContents, readPackRuns } from '../../src/core/pack/store';
import { densityFor } from '../../src/features/handoff/densities';
import { listHandoffs } from '../../src/features/handoff/records';
import { startServer } from '../harness/agent';
import { cliJson, runCli } from '../harness/cli';
import { readPinned, RELEASES, restoreMachine, THREAD_ID } from './machine';
import { listRestores } from '../../src/features/restore/records';
import { readRestoreSize } from '../../src/features/restore/settings';

for (const release of RELEASES) {
  describe(`what ${release} stored`, () => {
    const stored = readPinned(release, 'stored.json');
    let machine;
    beforeEach(() => (machine = restoreMachine(release)));

    const packedin = (...args) => cliJson(args, { cwd: machine.project });
    const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');
    const deleteRollouts = () => fs.rmSync(path.join(machine.codexHome, 'sessions'), { recursive: true });
    const addressOf = (words) => stored.events.find(({ text }) => text.includes(words)).address;

    async function assertHistoryIsWhole(...scope) {
      const hits = await packedin('recall', 'a1-a39', '--limit', '100', ...scope);
      assert.deepEqual(
        hits.map(({ address, kind, text }) => ({ address, kind, text })),
        stored.events,
      );
    }

    describe('packs', () => {
      it('give every event at its address, and can be searched, with the rollout gone', async () => {
        deleteRollouts();
        await assertHistoryIsWhole('--pack', stored.packId);
        const hits = await packedin('recall', 'AssertionError', '--pack', stored.packId);
        assert.ok(hits.some(({ address }) => address === addressOf('AssertionError')));
      });

      it("are listed, with their pages, contents and each page's addresses", async () => {
        const packs = await listPacks();
        assert.deepEqual(packs.map(({ id }) => id).sort(), fs.readdirSync(path.join(machine.store, 'packs')).sort());
        for (const pack of packs) {
          await checkPack(pack);
          assert.equal(pack.pages.length, 1);
          if (pack.manifest.threadId === THREAD_ID)
            assert.match(JSON.stringify(await readPackContents(pack)), /LEDGER-7741/);
          assert.ok((await readPackRuns(pack))[0].some(({ address }) => address === addressOf('clearing account')));
        }
      });
    });

    describe('a handoff', () => {
      it('still names its successor and counts in the report', async () => {
        const { thread, packId } = (await listHandoffs()).find(({ source }) => source.threadId === THREAD_ID);
        assert.deepEqual([thread.id, packId], [stored.successorId, stored.packId]);
        assert.equal((await packedin('report')).handoffCost.attempts, 1);
      });

      it('gives the new thread the old history, from the rollout or else from the pack', async () => {
        await assertHistoryIsWhole('--session', stored.successorId);
        fs.rmSync((await packedin('sessions')).find(({ threadId }) => threadId === THREAD_ID).path);
        await assertHistoryIsWhole('--session', stored.successorId);
      });

      it("carries the pins and the checkpoint into the new thread's pack", async () => {
        const { handoffPath } = await packedin('pack', stored.successorId);
        for (const fact of [
          'The staging ledger is LEDGER-7741.',
          'at test/invoice.test.ts:12:5',
          'Add a test for credit notes',
        ]) {
          assert.ok(read(handoffPath).includes(fact), fact);
        }
      });
    });

    if (stored.restore) {
      it("a restore's record, its pack and the size that was chosen are kept", async () => {
        assert.deepEqual(await listRestores(stored.restore.threadId), [stored.restore]);
        assert.deepEqual((await packedin('status', stored.restore.threadId)).restore, stored.restore);
        await checkPack(await openPack(stored.restore.packId));
        assert.equal(await readRestoreSize(), 'full');
      });
    }

    it('a calibration still holds for its model', async () => {
      assert.equal(await densityFor('stand-in', 'gpt-5.6-sol'), 'dense');
    });

    it('a checkpoint keeps every statement, and notices what has changed since', async () => {
      fs.appendFileSync(path.join(machine.project, 'src/tax.ts'), '// Changed.\n');
      const { checkpoint, files, head } = await packedin('verify', THREAD_ID);
      const statements = {
        author: 'agent',
        reason: 'The context is nearly full',
        done: 'Rounding is mended',
        inProgress: 'Reading the settlement log',
        next: 'Add a test for credit notes',
        confirmedFacts: 'The ledger rounds half-up',
        rejectedIdeas: 'Rounding in the tax table',
        scopeLimits: 'No change to the schema',
        remainingTests: 'The export suite',
      };
      assert.deepEqual(checkpoint, { ...checkpoint, ...statements });
      const statusOf = (name) => files.find((file) => file.path === name).status;
      assert.deepEqual(
        [statusOf('src/invoice.ts'), statusOf('src/tax.ts'), head.moved],
        ['unchanged', 'changed', false],
      );
    });

    it('a page that was kept at a compaction opens by its number', async () => {
      const page = fs.readFileSync(path.join(machine.store, 'compactions', THREAD_ID, '1.png'));
      // This machine has no endpoint to try.
      await rememberImages({ provider: 'stand-in', model: 'gpt-5.6-sol' });
      const server = await startServer(machine.project);
      const { content } = await server.call(THREAD_ID, 'recall', { page: 1 }).finally(server.close);
      assert.equal(content.find(({ type }) => type === 'image')?.data, page.toString('base64'));
    });

    describe('memory', () => {
      async function assertRecordsAreWhole() {
        const records = await packedin('memory', 'list');
        const recordOf = (id) => records.find((record) => record.id === id);
        for (const { id, kind, text } of stored.records)
          assert.deepEqual([recordOf(id)?.kind, recordOf(id)?.text], [kind, text]);
        assert.deepEqual(
          [recordOf(stored.memory.pinnedRule).always, recordOf(stored.memory.addedAlways).always],
          [true, true],
        );
        assert.equal(recordOf(stored.memory.inferredRule).source.address, addressOf('migrations'));
        assert.ok(
          !records.some(({ id, text }) => id === stored.memory.forgotten || text.includes('ruled out the tax table')),
        );
      }

      it('keeps inferred, added, edited and pinned records, with the rollouts gone', async () => {
        deleteRollouts();
        await assertRecordsAreWhole();
      });

      it('undoes no edit and revives no forgotten record when it learns the session again', async () => {
        await packedin('memory', 'learn', THREAD_ID);
        await assertRecordsAreWhole();
      });

      it('still tells the agent what the user added or pinned', async () => {
        const { text } = await packedin('memory', 'packet', 'Change the amounts in src/invoice.ts');
        for (const id of [stored.memory.added, stored.memory.addedAlways, stored.memory.pinnedRule]) {
          assert.ok(text.includes(stored.records.find((record) => record.id === id).text), text);
        }
      });

      // Later releases infer no rules, and keep only proven fixes.
      if (release === '0.1.0') {
        it('makes a suggestion of the rule that was only inferred, and gives no unproven fix as advice', async () => {
          const records = await packedin('memory', 'list');
          assert.deepEqual(
            records.filter(({ suggestion }) => suggestion).map(({ id }) => id),
            [stored.memory.inferredRule],
          );
          const { text } = await packedin(
            'memory',
            'packet',
            'Fix the AssertionError of npm test in the migrations folder',
          );
          assert.match(text, /whole cents/);
          assert.doesNotMatch(text, /migrations|AssertionError|Math.round/);
        });
      }

      it('keeps its settings', async () => {
        const { learn, firstPrompt, leanCommunication } = await packedin('memory', 'settings');
        assert.deepEqual([learn, firstPrompt, leanCommunication], [true, true, 'brief']);
      });
    });

    it('a library answers from its sources, and keeps the consent for one outside the project', async () => {
      const answer = async (query) => (await packedin('library', 'search', query, '--mod', 'billing'))[0].text;
      assert.match(await answer('refund window'), /45 days/);
      assert.match(await answer('customs tariff'), /7 percent/);
      fs.appendFileSync(machine.outside, '\nThe excise on kettles is 3 percent.\n');
      assert.match(await answer('excise kettles'), /3 percent/);
    });

    describe("Codex's home after setup", () => {
      const hooks = () => JSON.parse(read(machine.codexHome, 'hooks.json')).hooks;

      it("is set up again with no hook doubled, and with the user's own entries kept", async () => {
        const config = read(machine.codexHome, 'config.toml');
        await packedin('setup');
        for (const [event, groups] of Object.entries<{ hooks }[]>(hooks())) {
          const ours = groups.flatMap((group) => group.hooks).filter(({ command }) => command.includes('packedin'));
          assert.ok(ours.length <= 1, `${event} has ${ours.length} hooks of PackedIn's`);
        }
        assert.deepEqual(hooks().Stop[0], stored.usersHooks.hooks.Stop[0]);
        assert.ok(read(machine.codexHome, 'config.toml').startsWith(stored.usersConfig));
        // Sessions that are running still call the launcher at its released path.
        const { command } = parse(config).mcp_servers['packedin'];
        assert.equal(execFileSync(command, ['--version'], { encoding: 'utf8' }), (await runCli(['--version'])).stdout);
      });

      it("is left with only the user's own entries after --remove", async () => {
        await packedin('setup', '--remove');
        assert.equal(read(machine.codexHome, 'config.toml').trim(), stored.usersConfig.trim());
        assert.deepEqual(hooks(), stored.usersHooks.hooks);
      });

      it('loses the block in AGENTS.md after --projects --remove', async () => {
        const file = path.join(machine.project, 'AGENTS.md');
        fs.appendFileSync(file, '\nOur own note.\n');
        await packedin('setup', '--projects', machine.root, '--remove');
        assert.equal(read(file).trim(), 'Our own note.');
      });
    });
  });
}
