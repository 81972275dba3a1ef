import { listSessions, describeHomes, homeVariables } from '../../agents/shared/sessions/discover';
import { type DescribedSession, describeSessions } from '../../features/handoff/session-state';
import { formatTime, oneLine } from '../../support/text';
import { formatTable, type JsonOption, printResult } from './output';
import { agentOf } from '../../agents/list';

/** Some agents' ids start with the time, and this much of one gives the millisecond. */
const SHORT_ID_LENGTH = 13;
const NAME_WIDTH = 50;

export async function runSessions(options: JsonOption & { all?: boolean }): Promise<void> {
  const filter = options.all ? { includeArchived: true, includeSubagents: true } : { folders: [process.cwd()] };
  const sessions = await describeSessions(await listSessions(filter));
  const rows = sessions.map(
    ({ agent, threadId, path, cwd, client, archived, name, percentLeft, state, handedOffTo }) => ({
      ...{ agent, threadId, path, cwd: cwd ?? null, client, archived },
      ...{ name, percentLeft, state, handedOffTo },
    }),
  );
  const none = options.all
    ? `No sessions in ${describeHomes()}. Is ${homeVariables()} right?`
    : 'No sessions in this folder. Try --all.';
  printResult(options, rows, () => (sessions.length > 0 ? tableOf(sessions) : none));
}

function tableOf(sessions: DescribedSession[]): string {
  const starts = new Set(sessions.map(({ threadId }) => threadId.slice(0, SHORT_ID_LENGTH)));
  const idLength = starts.size === sessions.length ? SHORT_ID_LENGTH : Infinity;
  const showsFolder = sessions.some(({ cwd }) => cwd !== process.cwd());
  const rows = sessions.map(({ threadId, lastRecordMs, percentLeft, state, name, client, cwd, agent }) => [
    threadId.slice(0, idLength),
    agentOf({ agent }).name,
    formatTime(lastRecordMs),
    percentLeft === null ? '?' : `${percentLeft}%`,
    state,
    `${client === 'subagent' ? '(subagent) ' : ''}${oneLine(name, NAME_WIDTH)}`,
    showsFolder ? (cwd ?? 'unknown') : '',
  ]);
  return formatTable([['ID', 'AGENT', 'LAST ACTIVE', 'LEFT', 'STATE', 'NAME', showsFolder ? 'FOLDER' : ''], ...rows]);
}
