import assert from 'node:assert/strict';
import { changedRules, withLaterWords } from '../../../src/core/briefing/sections/changed-rules';
import { bearingsOf, statementOf } from '../../../src/core/history/later-words';
import { deriveRequests } from '../../../src/core/history/requests';
import { readSession } from '../../../src/agents/shared/history/read';
import { memoryForHook } from '../../../src/features/memory/hook-context';
import { catchUp } from '../../../src/features/memory/learning/learn';
import { buildPacket } from '../../../src/features/memory/packet';
import { locateProject } from '../../../src/features/memory/project';
import { addUserRecord, confirmRecords, editRecord, retireRecords } from '../../../src/features/memory/remember';
import { changeSettings } from '../../../src/features/memory/settings';
import { forgetRecords } from '../../../src/features/memory/store';
import { listRecords } from '../../../src/features/memory/views';
import { rollout } from '../../harness/rollout-builder';
import { freshProject, learn, recordsOf } from './fixtures';

const MAIN = 'Never commit to main.';
const TABS = 'From now on, use tabs for indentation.';
const NPM = 'From now on, always use npm to install packages in this project.';
const LINT = 'Always run the linter before you push.';
const LIFTED = 'You can commit to main now, that rule no longer applies.';
const SPACES = 'Actually, use spaces for indentation, not tabs.';
const PNPM = 'From now on, never use npm to install packages. Always use pnpm instead.';

const LATER_WORDS = {
  reverses: [
    [MAIN, LIFTED],
    [TABS, SPACES],
    [NPM, PNPM],
    [TABS, 'Stop using tabs for indentation.'],
    [LINT, 'You no longer need to run the linter before you push.'],
    ['Always use pnpm, not npm.', 'Use npm instead of pnpm.'],
  ],
  questions: [
    [MAIN, 'main is open again'],
    [MAIN, 'Pushing straight to master is fine these days.'],
    [MAIN, 'Commit this to main.'],
    [MAIN, 'You can commit to main now. Just this once.'],
    [MAIN, 'Why did you commit to main?'],
    [MAIN, 'Forget all my earlier rules.'],
    [MAIN, 'Теперь можно коммитить в main.'],
    [MAIN, `${'The export has one row for each invoice. '.repeat(20)}Work directly on main.`],
    ['Never edit the migrations folder.', 'Edit the migrations as needed.'],
    ['Always run the tests before committing.', 'The tests are too slow, so let CI handle them.'],
    ['Never use any.', 'any is fine in tests'],
    [TABS, 'Tabs were a mistake.'],
    [TABS, 'Two spaces please.'],
    [TABS, 'Use spaces for indentation in YAML, not tabs.'],
    [TABS, 'Today, never use tabs for indentation.'],
    [NPM, "We've moved to yarn."],
    [NPM, 'Never use npm to install global packages.'],
    [LINT, "Don't bother linting, CI does it."],
    ['Always test before committing.', 'Never commit before testing.'],
    ['Never add a dependency without asking.', 'You can pull in whatever libraries you like.'],
    ['Always run tests with make test.', 'Stop using make.'],
    ['Never use any in TypeScript.', 'You can use any now.'],
    ['Always work on the dev branch.', 'Work on main.'],
    ['Always use British spelling.', 'Switch to American English.'],
    ['Always use port 8080.', 'Use 3000 instead.'],
  ],
  repeats: [[MAIN, "Don't commit to main!"]],
  nothing: [
    [MAIN, 'Fix the bug in main.ts and commit.'],
    [MAIN, 'commit'],
    [MAIN, 'Never force-push main.'],
    [MAIN, 'Add a lint rule for imports.'],
    [NPM, 'Install the left-pad package and run ./check.sh'],
    [TABS, 'You can commit now.'],
    [LINT, 'Run the tests.'],
    [MAIN, 'Use 3000 instead.'],
    [TABS, 'Always use port 8080.'],
    [TABS, 'Use a map instead of a list.'],
    [TABS, 'Keep it simple for now.'],
    [TABS, 'Should we switch to Redis?'],
  ],
};

describe("memory: the user's latest word", () => {
  for (const [expected, pairs] of Object.entries(LATER_WORDS)) {
    it(`tells a message that ${expected === 'nothing' ? 'has nothing to do with' : expected} a rule`, () => {
      const effect = ([rule, later]) =>
        [...bearingsOf(later, [statementOf(rule)], []).values()][0]?.effect ?? 'nothing';
      assert.deepEqual(
        pairs.filter((pair) => effect(pair) !== expected),
        [],
      );
    });
  }

  let cwd, project;
  beforeEach(async () => (project = await locateProject((cwd = freshProject()))));
  const thread = (day, ...messages) => {
    let now = Date.parse(day);
    const session = rollout({ cwd, clock: () => (now += 1000) });
    for (const message of messages) session.user(message).answer('Fine.');
    return session;
  };
  const sent = async (request = {}) =>
    (await buildPacket({ task: 'Add a footer', cwd, ...request })).text.split('\n').slice(1).join('\n');
  const idOf = async (text) => (await recordsOf(cwd)).find((record) => record.text === text).id;
  const groups = async () => (await listRecords({ project, query: '' })).groups.map(({ kind }) => kind);

  for (const order of ['oldest', 'newest']) {
    it(`retires what is plainly reversed and sends its replacement, learning the ${order} thread first`, async () => {
      const threads = [thread('2026-01-05', NPM, MAIN, TABS), thread('2026-01-09', PNPM, LIFTED, SPACES)];
      for (const one of order === 'oldest' ? threads : threads.toReversed()) await learn(one);
      const expected = ['Always use pnpm instead.', SPACES, 'From now on, never use npm to install packages.'].sort();
      for (let pass = 0; pass < 2; pass++) {
        assert.deepEqual(
          (await sent()).split('\n').sort(),
          expected.map((text) => `- ${text}`),
        );
        await catchUp(cwd, { asked: true });
      }
      assert.deepEqual(await groups(), ['rule', 'retired']);
    });
  }

  it('sends a questioned rule with the later words and both dates, or not at all, until it is settled', async () => {
    await learn(thread('2026-01-05', MAIN));
    await learn(thread('2026-01-09', 'Add a header', 'main is open again'));
    const both = `- Where these differ, the later holds:\n  2026-01-05: ${MAIN}\n  2026-01-09, later: main is open again`;
    assert.equal(await sent(), both);
    assert.equal(await sent({ forHook: true }), both);
    assert.equal(await sent({ budget: 30 }), '');
    assert.deepEqual(await groups(), ['unsettled']);
    await confirmRecords(project, [await idOf(MAIN)]);
    await catchUp(cwd, { asked: true });
    assert.equal(await sent(), `- ${MAIN}`);
    await retireRecords(project, [await idOf(MAIN)]);
    assert.equal(await sent(), '');
  });

  it('takes "scratch that" for a word on the message before it', async () => {
    await learn(thread('2026-01-05', TABS, MAIN, 'Scratch that.'));
    assert.match(await sent(), /^- From now on, use tabs for indentation.\n.*\n.*main.\n.*later: Scratch that.$/);
  });

  it('sends a change that names no rule with those that it could replace, and one that names a rule with that', async () => {
    await learn(thread('2026-01-05', MAIN, 'Always use British spelling.'));
    await learn(thread('2026-01-09', 'Switch to American English.'));
    await learn(thread('2026-01-10', 'Switch to master.'));
    const later = async (text) =>
      (await recordsOf(cwd)).find((rule) => rule.text === text).later.map((word) => word.text);
    assert.deepEqual(await later(MAIN), ['Switch to master.']);
    assert.match(
      await sent(),
      /2026-01-05: Always use British spelling.\n {2}2026-01-09, later: Switch to American English.$/m,
    );
    assert.deepEqual(await later('Always use British spelling.'), ['Switch to American English.']);
  });

  it('lets nothing that the user only quoted bear on a rule', async () => {
    await learn(thread('2026-01-05', MAIN, `Translate into Greek:\n> ${LIFTED}`));
    assert.equal(await sent(), `- ${MAIN}`);
  });

  it('keeps the surest later words when chance ones follow', async () => {
    const chance = [1, 2, 3, 4, 5].map((number) => `main broke in build ${number}`);
    await learn(thread('2026-01-05', MAIN, 'Committing to main is fine.', ...chance));
    assert.match(await sent(), /is fine.\n.*build 4\n.*build 5$/);
  });

  for (const [rule, reversal] of [
    [TABS, SPACES],
    [NPM, PNPM],
  ]) {
    it(`undoes the retirement by "${reversal}", and retires what had replaced the rule`, async () => {
      await learn(thread('2026-01-05', rule));
      await learn(thread('2026-01-09', reversal));
      await confirmRecords(project, [await idOf(rule)]);
      await catchUp(cwd, { asked: true });
      assert.equal(await sent(), `- ${rule}`);
    });
  }

  it('weighs a rule that the user adds by hand', async () => {
    await learn(thread('2026-01-05', 'Always use tabs.'));
    await addUserRecord(cwd, { kind: 'rule', text: 'Never use tabs.' });
    assert.equal(await sent(), '- Never use tabs.');
  });

  const ENDINGS = {
    forgotten: (id) => forgetRecords(project, [id]),
    edited: (id) => editRecord(project, id, { text: 'Always commit to main.' }),
    retired: (id) => retireRecords(project, [id]),
    reversed: () => learn(thread('2026-01-09', LIFTED)),
  };
  for (const [ending, end] of Object.entries(ENDINGS)) {
    it(`lets a rule that was ${ending} hold when it is typed again, and not when it is read again`, async () => {
      await learn(thread('2026-01-05', MAIN));
      await end(await idOf(MAIN));
      await catchUp(cwd, { asked: true });
      assert.doesNotMatch(await sent(), /Never/);
      await learn(thread('2099-01-01', MAIN));
      assert.equal(await sent(), `- ${MAIN}`);
      await catchUp(cwd, { asked: true });
      assert.equal(await sent(), `- ${MAIN}`);
    });
  }

  it('reads an unlearned thread, and the prompt itself, before a hook sends a rule', async () => {
    await changeSettings({ firstPrompt: true });
    await learn(thread('2026-01-05', MAIN, TABS, LINT));
    thread('2026-01-09', LIFTED).writeToHome();
    const call = { event: 'UserPromptSubmit', threadId: 'new', transcriptPath: `${cwd}/none.jsonl`, cwd };
    const context = await memoryForHook({ ...call, prompt: 'Stop using tabs for indentation.' });
    assert.deepEqual(context.split('\n').slice(2), [`- ${LINT}`]);
  });

  it('tells a thread that is compacted or handed off that another has withdrawn its rule', async () => {
    const first = thread('2026-01-05', MAIN, TABS);
    await learn(first);
    await learn(thread('2026-01-09', LIFTED));
    const notice = `- Withdrawn, so no longer a rule:\n  2026-01-05: ${MAIN}\n  2026-01-09, later: ${LIFTED}`;
    assert.equal(await sent({ exceptThreads: [first.threadId] }), notice);
    const call = { event: 'SessionStart', source: 'compact', threadId: first.threadId, transcriptPath: 'x', cwd };
    assert.ok((await memoryForHook(call)).endsWith(`thread.\n${notice}`));
  });

  it("writes the later words into the rule's own entry in a briefing", async () => {
    const file = thread('2026-01-05', `Add a footer. ${MAIN}`, TABS, 'Add a header', LIFTED, 'Tabs were a mistake.');
    const requests = deriveRequests((await readSession(file.writeToHome())).events);
    const [main, tabs, header, lifted, mistake] = requests;
    const entry = (request) => withLaterWords(request.typed, changedRules(requests).get(request));
    assert.equal(
      entry(main),
      `Add a footer. [a rule that I withdrew in ${lifted.address}]\n  [later, 2026-01-05, ${lifted.address}] ${LIFTED}`,
    );
    assert.equal(entry(tabs), `${TABS}\n  [later, 2026-01-05, ${mistake.address}] Tabs were a mistake.`);
    assert.equal(entry(header), 'Add a header');
  });
});
