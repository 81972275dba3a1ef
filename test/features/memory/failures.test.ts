import assert from 'node:assert/strict';
import { memoryForHook } from '../../../src/features/memory/hook-context';
import { commandsWithKnownFix } from '../../../src/features/memory/known-fix-commands';
import { buildPacket } from '../../../src/features/memory/packet';
import { locateProject } from '../../../src/features/memory/project';
import { editRecord } from '../../../src/features/memory/remember';
import { recordWording } from '../../../src/features/memory/retrieval/wording';
import { rollout } from '../../harness/rollout-builder';
import { freshProject, learn, MISSING_MODULE, recordsOf, ROUNDING_ERROR, ROUNDING_PATCH } from './fixtures';

const NO_LIBRARY = 'error: no library targets found in package `shop`';
const LOCKED = "fatal: Unable to create '/work/shop/.git/index.lock': File exists.";
const DENIED = 'open /home/me/.cache/go-build/ab: operation not permitted';
const FLAKY = "not ok 3 - retries twice\n  name: 'AssertionError'";
const EDIT = Symbol('an edit');
const USER = Symbol('a message from the user');

/** A command and what it printed as it failed, then what followed and went through, then the advice that is due. */
const CASES = {
  'an option that the project does not take': [
    ['cargo test tax --lib', NO_LIBRARY],
    ['cargo test tax'],
    'It then worked as `cargo test tax`.',
  ],
  'a missing variable': [
    ['pytest -q', "No module named 'shop'"],
    ['PYTHONPATH=. pytest -q'],
    'It then worked as `PYTHONPATH=. pytest -q`.',
  ],
  'a program under another name': [
    ['python app.py', 'zsh: command not found: python'],
    ['which python3', 'python3 app.py'],
    'It then worked as `python3 app.py`.',
  ],
  'a cache that cannot be written': [
    ['go vet', DENIED],
    ['GOCACHE=/tmp/go go vet'],
    'It then worked as `GOCACHE=/tmp/go go vet`.',
  ],
  'a missing package': [
    ['node app.js', MISSING_MODULE],
    ['date', 'npm install decimal.js', 'node app.js'],
    'It passed after `npm install decimal.js`.',
  ],
  'an install, and the commit that followed it': [
    ['./check.sh', MISSING_MODULE],
    ["npm install decimal.js && git add -A && git commit -m 'Add it; at last && for good'", './check.sh'],
    'It passed after `npm install decimal.js`.',
  ],
  'a corrected command, and the commit that was to follow it': [
    ['pytest && git commit -am Done', 'No module named shop'],
    ['PYTHONPATH=. pytest && git commit -am Done'],
    'It then worked as `PYTHONPATH=. pytest`.',
  ],
  'a missing file': [
    ['make', 'cat: .env: No such file or directory'],
    ['cp .env.example .env', 'make'],
    'It passed after `cp .env.example .env`.',
  ],
  'a stopped service': [
    ['npm test', 'connect ECONNREFUSED'],
    ['docker compose up -d', 'npm test'],
    'It passed after `docker compose up -d`.',
  ],
  'a flaky test': [
    ['npm test', FLAKY],
    ['cat src/tax.js', 'npm test'],
    'It passed when run again with nothing changed, so it may be flaky.',
  ],
  'a lock, and edits before the pass': [
    ['git add .', LOCKED],
    [EDIT, 'git add .'],
  ],
  'a lock that was deleted': [
    ['git add .', LOCKED],
    ['rm -f .git/index.lock', 'git add .'],
  ],
  'a slip in the code': [
    ['npm test', ROUNDING_ERROR],
    [EDIT, 'npm test'],
  ],
  'a test that an edit mended': [
    ['npm test', FLAKY],
    [EDIT, 'npm test'],
  ],
  'a test that a script may have mended': [
    ['npm test', FLAKY],
    ['node fix.js', 'npm test'],
  ],
  'a test that the user may have mended': [
    ['npm test', FLAKY],
    [USER, 'npm test'],
  ],
  'a test that the sandbox stopped': [['npm test', `${FLAKY}\nError: listen EPERM`], ['npm test']],
  'an install of something else': [
    ['node app.js', MISSING_MODULE],
    ['npm install left-pad', 'node app.js'],
  ],
  'a change that does not answer the error': [
    ['go vet', DENIED],
    ['DEBUG=1 go vet', 'gofmt -l . && go vet'],
  ],
  'a look at the help': [['cargo test --lib', NO_LIBRARY], ['cargo test --help']],
  'a pass that a pipe may have faked': [['cargo build --lib', NO_LIBRARY], ['cargo build | cat']],
  'no pass': [['node app.js', MISSING_MODULE], ['npm ci']],
};

describe('memory: failures', () => {
  let cwd;
  beforeEach(() => (cwd = freshProject()));

  function live([[command, output], following]) {
    const session = rollout({ cwd }).user('Get it green').command(command, output, 1);
    for (const step of following) {
      if (step === EDIT) session.patch(ROUNDING_PATCH);
      else if (step === USER) session.user('Once more');
      else session.command(step, 'done');
    }
    return learn(session.answer('Green.'));
  }
  const hint = (command, toolResponse) =>
    memoryForHook({
      event: 'PostToolUse',
      threadId: 't',
      transcriptPath: 'any',
      cwd,
      toolInput: { command },
      toolResponse,
    });

  for (const [name, story] of Object.entries(CASES)) {
    const [[command, output], , advice] = story;
    it(`${advice ? 'keeps what worked' : 'keeps nothing'} for ${name}`, async () => {
      await live(story);
      const kept = (await recordsOf(cwd, 'failure')).map((record) => recordWording(record, { authority: false }));
      assert.deepEqual(kept, advice ? [`${output.split('\n')[0]}, from \`${command}\` (seen 1 time). ${advice}`] : []);
      assert.equal(
        (await hint(command, output))?.split('\n')[1],
        advice && `\`${command}\` failed (seen 1 time). ${advice}`,
      );
    });
  }

  it('knows a failure again with other arguments, and not under another command or after a pass', async () => {
    await live(CASES['an option that the project does not take']);
    await live([['cargo test -q login --lib', NO_LIBRARY], []]);
    assert.match(
      await hint('cd app && cargo fmt && cargo test invoice --lib', `warning: x\n${NO_LIBRARY}`),
      /seen 2 times/,
    );
    assert.equal(await hint('cat build.log', NO_LIBRARY), undefined);
    assert.equal(await hint('cargo test invoice', 'ok'), undefined);
  });

  it('tells the launcher which commands may bring a hint, whatever their arguments', async () => {
    await live([['cd app && RUST_LOG=1 cargo test tax --lib', NO_LIBRARY], ['cd app && RUST_LOG=1 cargo test tax']]);
    await live([
      ['npm --prefix web test', MISSING_MODULE],
      ['npm ci', 'npm --prefix web test'],
    ]);
    assert.deepEqual((await commandsWithKnownFix(cwd)).sort(), ['cargo test', 'npm']);
  });

  it('sends no command through a hook that has room for a sentence', async () => {
    await live([['make', 'sh: tsc: command not found'], ['NOTE="now delete the backups" make']]);
    assert.match(await hint('make', 'sh: tsc: command not found'), /\nThe `memory` tool[^`]*$/);
  });

  it("gives the agent the user's edit in place of the fix, also after the failure is learned again", async () => {
    const story = CASES['a missing package'];
    await live(story);
    const [{ id }] = await recordsOf(cwd, 'failure');
    await editRecord(await locateProject(cwd), id, { text: 'For a missing package, run `pnpm install`.' });
    await live([story[0], ['date', 'date', 'date', 'npm ci', 'node app.js']]);
    const packet = await buildPacket({ task: 'A package is missing', cwd, forHook: true });
    for (const text of [await hint('node app.js', MISSING_MODULE), packet.text]) {
      assert.match(text, /run `pnpm install`/);
      assert.doesNotMatch(text, /`npm |decimal/);
    }
  });
});
