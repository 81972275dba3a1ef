import type { SessionEvent } from '../history/events';
import { deriveFiles } from '../history/files';
import { deriveSteps } from '../history/steps';
import type { History } from '../pack/history';
import { PackedInError, UsageError } from '../../support/errors';
import { KnownSecrets } from '../../support/known-secrets';
import { maskSecrets } from '../../support/secrets';
import { formatNumber, withoutControls } from '../../support/text';
import { LONGEST_PART, STATEMENT_PARTS, type Checkpoint, type Statement } from './model';
import { storeCheckpoint } from './store';
import { recordWorkTree } from '../work-tree/record';

const MOST_FILES_READ = 100;

/** Saves a statement together with the state of the work tree. `events` are those of the session's whole chain. */
export async function takeCheckpoint(
  { session, events, knownSecrets }: Pick<History, 'session' | 'events' | 'knownSecrets'>,
  written: Partial<Statement> & Pick<Checkpoint, 'author' | 'handoff'>,
): Promise<Checkpoint> {
  const statement = checkStatement(written, new KnownSecrets(knownSecrets));
  const { threadId } = session.meta;
  const cwd = session.settings.cwd ?? session.meta.cwd;
  if (!cwd)
    throw new PackedInError('No checkpoint was saved: the session names no folder.', 'Send it a message first.');
  const workTree = await recordWorkTree(cwd, workingFiles(events, cwd));
  return storeCheckpoint({ threadId, author: written.author, ...statement, handoff: written.handoff, workTree });
}

function checkStatement(written: Partial<Statement>, known: KnownSecrets): Statement {
  const statement: Partial<Statement> = {};
  for (const [key, label] of STATEMENT_PARTS) {
    const text = withoutControls(written[key] ?? '').trim();
    if (text.length > LONGEST_PART) {
      const limit = formatNumber(LONGEST_PART);
      throw new UsageError(`No checkpoint was saved: "${label}" is too long.`, `Keep it to ${limit} characters.`);
    }
    if (text) statement[key] = maskSecrets(text, known).text;
  }
  const { reason, next } = statement;
  if (reason && next) return { ...statement, reason, next };
  throw new UsageError(
    `No checkpoint was saved: it has no ${reason ? 'next step' : 'reason'}.`,
    'Say why this is the moment for one, and what to do next.',
  );
}

/** Every file that the thread changed and those that it read last, the most recent first. */
function workingFiles(events: SessionEvent[], cwd: string): string[] {
  return deriveFiles(deriveSteps(events, cwd))
    .filter(({ edits }, position) => edits.length > 0 || position < MOST_FILES_READ)
    .map(({ path }) => path);
}
