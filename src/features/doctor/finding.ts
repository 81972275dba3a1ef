import type { Verdict } from '../../agents/shared/setup/connector';
import type { AgentId } from '../../core/history/model';
import { describeError, PackedInError } from '../../support/errors';

interface Subject {
  /** Unique. A check of an agent's has the agent's id before its own, except for the default agent. */
  id: string;
  title: string;
  agent?: AgentId;
}

export interface Result extends Verdict {
  /** The packs whose removal mends it. */
  packIds?: string[];
  /** What the editor can offer as a button. */
  nextStep?: 'calibrate';
  /** The session whose model the next step is for. */
  sessionPath?: string;
}

/** The result of one check. `packedin doctor --json` prints these, so ids and fields never change. */
export type Finding = Subject & Result;

/** Runs a check. If it throws, that is its finding, so one broken thing never hides the others. */
export async function check(subject: Subject, run: () => Promise<Result>): Promise<Finding> {
  try {
    return { ...subject, ...(await run()) };
  } catch (error) {
    if (error instanceof PackedInError)
      return { ...subject, status: 'problem', summary: error.message, remedy: error.remedy };
    return { ...subject, status: 'problem', summary: 'It could not be checked.', remedy: describeError(error) };
  }
}

export function describeFindings(findings: Finding[]): string {
  const lines = findings.map(({ title, status, summary, remedy }) => {
    const line = `${status.padEnd(9)}${title.padEnd(12)}${summary}`;
    return remedy ? `${line}\n${' '.repeat(21)}${remedy}` : line;
  });
  return lines.join('\n');
}
