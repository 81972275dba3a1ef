import { describeForPerson } from '../../core/checkpoint/describe';
import { requireLatest, type VerifiedCheckpoint } from '../../core/checkpoint/latest';
import { loadHistory } from '../../agents/shared/history/open';
import { printNotice, printResult, type JsonOption } from './output';
import { resolveOwnSession } from './own-session';

export interface VerifyOptions extends JsonOption {
  exitCode?: boolean;
}

export async function runVerify(session: string | undefined, options: VerifyOptions): Promise<void> {
  const latest = await requireLatest(await loadHistory(await resolveOwnSession(session)));
  for (const problem of latest.problems) printNotice(problem);
  const laterAutomatic = latest.laterAutomatic ? asJson(latest.laterAutomatic) : null;
  printResult(options, { ...asJson(latest), laterAutomatic }, () => describeForPerson(latest));
  if (options.exitCode && !latest.verification.matches) process.exitCode = 1;
}

function asJson({ checkpoint: { workTree, ...checkpoint }, verification }: VerifiedCheckpoint): object {
  return { checkpoint, root: workTree.root, ...verification };
}
