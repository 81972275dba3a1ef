import { describeError, PackedInError } from '../../support/errors';

/** The result of one check. `packedin doctor --json` prints these, so ids and fields never change. */
export interface Finding {
  id: 'codex' | 'version' | 'sign-in' | 'sessions' | 'connection' | 'store' | 'secrets' | 'handoffs';
  /** With a `problem` a handoff will fail. With a `warning` it works, and something could be better. */
  status: 'ok' | 'warning' | 'problem';
  summary: string;
  /** How to mend it. */
  remedy?: string;
  /** The packs whose removal mends it. */
  packIds?: string[];
}

export type Verdict = Omit<Finding, 'id'>;

export const CHECK_TITLES: Record<Finding['id'], string> = {
  codex: 'Codex',
  version: 'Version',
  'sign-in': 'Sign-in',
  sessions: 'Sessions',
  connection: 'Connection',
  store: 'Store',
  secrets: 'Secrets',
  handoffs: 'Handoffs',
};

/** Runs a check. If it throws, that is its finding, so one broken thing never hides the others. */
export async function check(id: Finding['id'], run: () => Promise<Verdict>): Promise<Finding> {
  try {
    return { id, ...(await run()) };
  } catch (error) {
    return failure(id, error);
  }
}

export function failure(id: Finding['id'], error: unknown): Finding {
  if (error instanceof PackedInError) return { id, status: 'problem', summary: error.message, remedy: error.remedy };
  return { id, status: 'problem', summary: 'It could not be checked.', remedy: describeError(error) };
}

export function describeFindings(findings: Finding[]): string {
  const lines = findings.map(({ id, status, summary, remedy }) => {
    const line = `${status.padEnd(9)}${CHECK_TITLES[id].padEnd(12)}${summary}`;
    return remedy ? `${line}\n${' '.repeat(21)}${remedy}` : line;
  });
  return lines.join('\n');
}
