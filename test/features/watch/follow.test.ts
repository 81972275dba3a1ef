import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { summarizeLog } from '../../../src/agents/shared/sessions/discover';
import { SessionFollower } from '../../../src/agents/shared/sessions/follow';
import { glanceAt } from '../../../src/agents/shared/sessions/glance';
import { hasEndedTurn, hasGrown } from '../../../src/features/watch/changes';
import { eventually } from '../../harness/eventually';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { claudeLog } from '../../harness/claude-log-builder';

describe('following sessions', () => {
  let follower, cwd, home, stale, sessions;

  beforeEach(() => {
    cwd = scratchFolder('project');
    home = useFreshHomes().codexHome;
  });
  afterEach(() => follower.close());

  /** Returns once the watcher is ready, so that nothing later is found by its catching up. */
  async function follow(files = []) {
    stale = false;
    follower = new SessionFollower({ folders: [cwd], files }, () => (stale = true), assert.ifError);
    sessions = await follower.read();
    await eventually(() => assert.ok(stale));
    await until(() => assert.ok(!stale));
  }

  /** Reads again only when the follower has asked for it, as its real owner does. */
  function until(check) {
    return eventually(async () => {
      if (stale) {
        stale = false;
        sessions = await follower.read();
      }
      check();
    });
  }

  const used = () => sessions.map(({ status }) => status?.usedTokens);

  it("follows both agents' sessions as one list, from before either has any", async () => {
    await follow();
    const log = claudeLog({ cwd, startMs: Date.now() }).user('Round the totals.');
    log.writeToHome();
    rollout({ cwd }).user('Restyle the page.').writeToHome();
    await until(() =>
      assert.deepEqual(
        sessions.map(({ agent }) => agent),
        ['claude', 'codex'],
      ),
    );
    log.answer('Done.').line({ type: 'ai-title', aiTitle: 'Rounding' }).writeToHome();
    await until(() => assert.deepEqual([sessions[0].name, sessions[0].status.usedTokens], ['Rounding', 20_000]));
  });

  it('waits for a Codex home that does not exist yet, and goes on into the next day', async () => {
    process.env.CODEX_HOME = home = path.join(home, 'not', 'yet');
    await follow();
    assert.deepEqual(sessions, []);
    rollout({ cwd }).user('Monday').count(20_000).writeToHome(home, '2026/12/31');
    await until(() => assert.deepEqual(used(), [20_000]));
    rollout({ cwd }).user('Tuesday').count(30_000).writeToHome(home, '2027/01/01');
    await until(() => assert.deepEqual(used(), [30_000, 20_000]));
    assert.equal(sessions[0].firstRequest, 'Tuesday');
  });

  it('leaves out other folders and subagents, and finds a file whose first line comes late', async () => {
    await follow();
    rollout({ cwd: scratchFolder() }).user('Elsewhere').writeToHome();
    rollout({ cwd, meta: { source: { subagent: 'review' } } })
      .user('Review')
      .writeToHome();
    const file = rollout({ cwd }).user('Late').count(40_000).writeToHome();
    const text = fs.readFileSync(file, 'utf8');
    fs.writeFileSync(file, text.slice(0, 30));
    rollout({ cwd }).user('On time').count(20_000).writeToHome();
    await until(() => assert.deepEqual(used(), [20_000]));
    fs.appendFileSync(file, text.slice(30));
    await until(() => assert.deepEqual(used(), [20_000, 40_000]));
  });

  it('notices a compaction, a name and an archiving', async () => {
    const session = rollout({ cwd }).user('Use the key sk-proj-abcdefghijklmnopqrstuvwxyz0123456789').count(240_000);
    const file = session.writeToHome();
    await follow();
    assert.deepEqual(sessions[0].compactionsMs, []);
    assert.match(sessions[0].firstRequest, /^Use the key (?!.*abcdefgh)/);
    session.compact().writeToHome();
    await until(() => assert.equal(sessions[0]?.compactionsMs.length, 1));
    const names = ['First', 'Second'].map((name) => JSON.stringify({ id: session.threadId, thread_name: name }));
    fs.writeFileSync(path.join(home, 'session_index.jsonl'), `\uFEFF${names.join('\r\n')}\r\n{"id":`);
    await until(() => assert.equal(sessions[0].name, 'Second'));
    fs.renameSync(file, path.join(scratchFolder(), 'archived.jsonl'));
    await until(() => assert.deepEqual(sessions, []));
  });

  it('names a session without the colours and links of pasted terminal output', async () => {
    const link = '\x1b]8;;file:///shop/tax.js\x07tax.js\x1b]8;;\x07';
    rollout({ cwd }).user(`Why is \x1b[32mPASS\x1b[0m shown for ${link}?`).writeToHome();
    await follow();
    assert.equal(sessions[0].firstRequest, 'Why is PASS shown for tax.js?');
  });

  it('starts with the newest sessions, and then lists the rest', async () => {
    const longAgo = (file) => fs.utimesSync(file, 1000, 1000);
    longAgo(rollout({ cwd }).user('Old').count(20_000).writeToHome());
    for (let index = 0; index < 70; index++) rollout({ cwd: '/elsewhere' }).writeToHome();
    rollout({ cwd }).user('New').count(30_000).writeToHome();
    follower = new SessionFollower({ folders: [cwd], files: [] }, () => (stale = true), assert.ifError, true);
    sessions = await follower.read();
    assert.deepEqual(used(), [30_000]);
    await until(() => assert.deepEqual(used(), [30_000, 20_000]));
  });

  it('sees work in a session too old to be polled, and tells a prompt from what Codex adds', async () => {
    let now = Date.now();
    const old = rollout({ cwd, clock: () => now }).user('Old');
    const file = old.count(20_000).writeToHome(home, '2025/01/01');
    for (let index = 0; index < 9; index++) rollout({ cwd, clock: () => now + 1 }).writeToHome();
    await follow();
    const append = async (steps, tokens) => {
      now += 1000;
      const written = old.lines.length;
      fs.appendFileSync(file, `${steps().count(tokens).lines.slice(written).join('\n')}\n`);
      await until(() => assert.equal(used()[0], tokens));
    };
    await append(() => old.user('Again'), 30_000);
    await append(() => old.inject('<environment_context>x</environment_context>'), 40_000);
    assert.deepEqual([sessions[0].promptedMs, sessions[0].lastRecordMs], [now - 1000, now]);
  });

  it('follows a named file outside the Codex home, where only polling sees it grow', async () => {
    const session = rollout().user('Copied from a colleague').count(50_000);
    const file = session.write();
    await follow([file]);
    assert.equal(sessions[0].isOutside, true);
    await eventually(async () => {
      fs.appendFileSync(file, `${session.count(60_000).lines.at(-1)}\n`);
      if (stale) sessions = await follower.read();
      assert.deepEqual(used(), [60_000]);
    });
  });
});

describe('a turn that ends between the listing of a session and the glance at it', () => {
  it('is seen by the next glance', async () => {
    useFreshHomes();
    const session = rollout().user('Begin.').count(20_000).event('task_complete');
    const file = session.writeToHome();
    const listed = await summarizeLog(file);
    session.user('Go on.').count(150_000).event('task_complete').writeToHome();
    const first = await glanceAt(listed);
    const next = await glanceAt(await summarizeLog(file), first);
    assert.deepEqual([hasGrown(next, first), hasEndedTurn(next, first)], [true, true]);
  });
});
