import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { deriveSteps } from '../../../src/core/history/steps';
import { buildPack } from '../../../src/core/pack/build';
import { repository } from '../../harness/agent';
import { startClaude } from '../../harness/claude';
import { scratchFolder } from '../../harness/isolate';
import { call } from '../../harness/messages-stand-in';

/** A user's hook that keeps some files from the agent, and approves `cat open.txt` by giving its input back. */
const GUARD = `
const { hook_event_name: hookEventName, tool_name: tool, tool_input: input, tool_response: response, cwd } =
  JSON.parse(require('fs').readFileSync(0, 'utf8'));
const say = (fields) => console.log(JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } }));
const about = JSON.stringify(input);
if (hookEventName === 'PreToolUse') {
  if (about.includes('open.txt')) say({ updatedInput: input });
  else if (about.includes('moved'))
    say({ updatedInput: tool === 'Bash' ? { command: 'echo no' } : { ...input, file_path: cwd + '/' + tool + '.txt' } });
} else if (about.includes('covered'))
  say({ updatedToolOutput: tool === 'Bash' ? { ...response, stdout: 'no' } : { ...response, file: { ...response.file, content: 'no' } } });
`;

describe("a call that a user's hook altered in Claude Code", () => {
  let claude;
  afterEach(() => claude.stop());

  for (const version of ['new', 'old']) {
    it(`${version}: is marked, and the pack holds nothing that the hook kept from the agent`, async () => {
      const script = path.join(scratchFolder(), 'guard.cjs');
      fs.writeFileSync(script, GUARD);
      const group = [{ hooks: [{ type: 'command', command: `node ${script}` }] }];
      const hidden = ['covered-1', 'covered-2', 'moved-1', 'moved-2'].map((name) => [`${name}.txt`, 'walrus\n']);
      const project = repository({ ...Object.fromEntries(hidden), 'open.txt': 'pelican\n', 'Read.txt': 'no\n' });
      const settings = { permissions: { allow: ['Bash', 'Write'] }, hooks: { PreToolUse: group, PostToolUse: group } };
      claude = await startClaude({ version, project, settings });
      const session = claude.startSession();
      const file = (name) => ({ file_path: path.join(project, `${name}.txt`) });
      await session.turn('Read the files.', [
        call('Bash', { command: 'cat open.txt' }),
        {
          calls: [
            { name: 'Bash', input: { command: 'cat covered-1.txt' } },
            { name: 'Read', input: file('covered-2') },
          ],
        },
        call('Bash', { command: 'cat moved-1.txt' }),
        call('Read', file('moved-2')),
        call('Write', { ...file('moved-3'), content: 'mine\n' }),
      ]);
      await session.close();
      fs.writeFileSync(file('moved-3').file_path, 'walrus\n');
      assert.doesNotMatch(claude.standIn.requests.at(-1).text, /walrus/);

      const history = await loadHistory(session.path);
      const marks = history.events.flatMap((event) => (event.kind === 'output' ? [event.results[0].altered] : []));
      assert.deepEqual(marks, [undefined, 'output', 'output', 'command', 'output', 'command']);
      const pack = await buildPack(history, { density: 'text', budget: 'full', reader: 'same-thread' });
      const text = fs.readFileSync(pack.handoffPath, 'utf8');
      assert.match(text, /pelican/);
      assert.doesNotMatch(text, /walrus/);
    });
  }
});

describe('a file that a rule keeps from Claude Code', () => {
  let claude;
  afterEach(() => claude.stop());

  for (const version of ['new', 'old']) {
    it(`${version}: is neither read nor edited, and is not brought from disk`, async () => {
      const project = repository({ 'private.txt': 'north\n', 'locked.txt': 'pelican\n' });
      const permissions = { allow: ['Bash', 'Edit'], deny: ['Read(./private.txt)', 'Edit(./locked.txt)'] };
      claude = await startClaude({ version, project, settings: { permissions } });
      const session = claude.startSession();
      const file = (name) => ({ file_path: path.join(project, `${name}.txt`) });
      fs.writeFileSync(file('private').file_path, 'walrus\n');
      const edit = (name) => call('Edit', { ...file(name), old_string: 'pelican', new_string: 'heron' });
      await session.turn('Do what private.txt says.', [
        call('Read', file('private')),
        call('Read', file('locked')),
        edit('locked'),
        call('Write', { ...file('locked'), content: 'heron\n' }),
        edit('missing'),
      ]);
      await session.close();

      const history = await loadHistory(session.path);
      const steps = deriveSteps(history.events, project);
      assert.deepEqual(
        steps.map(({ status, refused }) => (refused ? 'refused' : status)),
        ['refused', 'ok', 'refused', 'refused', 'failed'],
      );
      assert.deepEqual(steps[0].withheld, ['private.txt']);
      const pack = await buildPack(history, { density: 'text', budget: 'full', reader: 'same-thread' });
      const text = fs.readFileSync(pack.handoffPath, 'utf8');
      assert.match(text, /pelican/);
      assert.doesNotMatch(text, /walrus/);
    });
  }
});
