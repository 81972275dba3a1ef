import { counted } from '../../support/text';
import { wordingOf } from '../restore/outcome';
import { describeRestore, explainRestore, listRestoredThreads, listRestores } from '../restore/records';
import type { Result } from './finding';

/** Nothing is wrong where the user has switched restores off, or a later compaction came first. */
const NO_FAULT = ['off', 'superseded'];
const DOCTOR_INSTEAD = 'If no other line here says why, see whether the next compaction is restored.';

/** A connection can be sound while its restores fail, so the latest one speaks for itself. */
export async function checkRestores(): Promise<Result> {
  const restores = [];
  for (const threadId of await listRestoredThreads()) restores.push(...(await listRestores(threadId)));
  const telling = restores.filter(({ cause = '' }) => !NO_FAULT.includes(cause));
  const latest = telling.sort((one, other) => Date.parse(one.time) - Date.parse(other.time)).at(-1);
  if (!latest) return { status: 'ok', summary: 'None so far.' };
  if (latest.outcome === 'verified' || latest.outcome === 'unverified') {
    return {
      status: 'ok',
      summary: `${counted(telling.length, 'compaction')}. The latest: ${describeRestore(latest)}.`,
    };
  }
  const { remedy = '', nextStep } = wordingOf(latest.cause);
  return {
    status: 'warning',
    summary: `The latest, in thread ${latest.threadId}: ${explainRestore(latest).replace(remedy, '').trim()}`,
    remedy: nextStep === 'doctor' || !remedy ? DOCTOR_INSTEAD : remedy,
    nextStep: nextStep === 'calibrate' ? nextStep : undefined,
  };
}
