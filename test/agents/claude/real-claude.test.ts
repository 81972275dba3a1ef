import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readSession } from '../../../src/agents/shared/history/read';
import { listSessions } from '../../../src/agents/shared/sessions/discover';
import { deriveSteps } from '../../../src/core/history/steps';
import { startClaude } from '../../harness/claude';
import { assertSameAsSent } from '../../harness/claude-context';
import { call } from '../../harness/messages-stand-in';

const GUARDS = {
  permissions: { allow: ['Bash(echo *)', 'Read'], deny: ['Bash(cat keys*)'] },
  hooks: { PreToolUse: [{ matcher: 'Edit', hooks: [{ type: 'command', command: 'echo Not that one >&2; exit 2' }] }] },
};

for (const version of ['new', 'old']) {
  describe(`a log of the ${version} Claude Code`, () => {
    let claude, session;
    const lastSent = () => claude.standIn.requests.findLast(({ kind }) => kind === 'turn').body.messages;

    before(async () => {
      claude = await startClaude({ version, settings: GUARDS });
      const file_path = path.join(claude.project, 'hives.txt');
      fs.writeFileSync(file_path, 'north\nsouth\n');
      session = claude.startSession();
      await session.turn('Count the hives.', [
        {
          text: 'Looking.',
          calls: [...call('Read', { file_path }).calls, ...call('Bash', { command: 'echo two' }).calls],
        },
        call('Bash', { command: 'cat keys.txt' }),
        call('Edit', { file_path, old_string: 'north', new_string: 'east' }),
        call('Write', { file_path: `${file_path}.new`, content: 'west' }),
        { text: 'There are two.' },
      ]);
      await session.turn('Never count again.', [{ text: 'Understood.' }]);
      await session.close();
    });
    after(() => claude.stop());

    it('is listed, and holds what was sent', async () => {
      const listed = await listSessions({ folders: [claude.project] });
      assert.deepEqual(
        listed.map(({ agent, threadId }) => [agent, threadId]),
        [['claude', session.id]],
      );
      const read = await readSession(session.path);
      assertSameAsSent(read, lastSent());
      assert.deepEqual([read.problems, read.turnInFlight], [[], false]);
    });

    it('has as not run what a rule, a hook or a missing permission kept from running', async () => {
      const steps = deriveSteps((await readSession(session.path)).events, claude.project);
      assert.deepEqual(
        steps.map(({ status, refused }) => (refused ? 'refused' : status)),
        ['ok', 'ok', 'refused', 'refused', 'refused'],
      );
    });

    it('holds what is sent after a rewind and an interrupt', async () => {
      const answer = fs
        .readFileSync(session.path, 'utf8')
        .split('\n')
        .find((line) => /"There are two\.".*"uuid"/.test(line));
      const resumed = claude.resumeSession(session.id, ['--resume-session-at', JSON.parse(answer).uuid]);
      const interrupted = resumed.turn('Weigh them.', [{ hang: true }]);
      await claude.standIn.waitForRequest(({ text }) => text.includes('Weigh them.'));
      resumed.interrupt();
      await interrupted;
      await resumed.turn('Only the north one.', [{ text: 'Forty kilos.' }]);
      await resumed.close();
      const read = await readSession(session.path);
      assertSameAsSent(read, lastSent());
      assert.deepEqual(
        read.events.flatMap(({ outcome }) => outcome ?? []),
        ['completed', 'interrupted', 'completed'],
      );
    });
  });
}
