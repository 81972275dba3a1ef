import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readSession } from '../../../src/agents/shared/history/read';
import { typedText } from '../../../src/core/history/user-text';
import { assertSameAsSent } from '../../harness/claude-context';
import { describeWithCorpus, SHARED } from '../../harness/corpus';

const CORPUS = path.join(SHARED, 'corpus-claude');
const logsIn = (folder) =>
  fs.readdirSync(folder).flatMap((name) => (name.endsWith('.jsonl') ? path.join(folder, name) : []));

describeWithCorpus("Claude Code's real logs", () => {
  for (const name of fs.readdirSync(path.join(CORPUS, '2.1.358'))) {
    it(`hold what it then sent: ${name}`, async () => {
      const folder = path.join(CORPUS, '2.1.358', name);
      const sent = JSON.parse(fs.readFileSync(path.join(folder, 'last-request-messages.json'), 'utf8'));
      assertSameAsSent(await readSession(logsIn(folder)[0]), sent);
    });
  }

  it("are read whole, with every compaction, and with none of Claude Code's tags among the user's words", async () => {
    for (const file of logsIn(path.join(CORPUS, 'sessions'))) {
      const { events, problems } = await readSession(file);
      const compactions = events.filter(({ kind, text }) => kind === 'compaction' && text !== '');
      assert.deepEqual([problems, compactions.length], [[], Number(/-c(\d)-/.exec(file)[1])], file);
      for (const event of events.filter(({ kind }) => kind === 'user'))
        assert.doesNotMatch(
          typedText(event),
          /^(?:<[\w-]+>|\[Request interrupted|Base directory|This session is)/,
          file,
        );
    }
  });
});
