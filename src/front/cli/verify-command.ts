import { describeCheckpoint } from '../../core/checkpoint/describe';
import { requireLatest, type VerifiedCheckpoint } from '../../core/checkpoint/latest';
import { loadHistory } from '../../agents/shared/history/open';
import { printNotice, printResult, type JsonOption } from './output';
import { resolveOwnSession } from './own-session';

export async function runVerify(session: string | undefined, options: JsonOption): Promise<void> {
  const latest = await requireLatest(await loadHistory(await resolveOwnSession(session)));
  for (const problem of latest.problems) printNotice(problem);
  const laterAutomatic = latest.laterAutomatic ? asJson(latest.laterAutomatic) : null;
  printResult(options, { ...asJson(latest), laterAutomatic }, () => describeCheckpoint(latest));
}

function asJson({ checkpoint: { workTree, ...checkpoint }, verification }: VerifiedCheckpoint): object {
  return { checkpoint, root: workTree.root, ...verification };
}
