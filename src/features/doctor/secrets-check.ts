import { counted } from '../../support/text';
import { describeRemoval, findPacksWithSecrets, planRemoval } from '../storage/remove';
import type { Result } from './finding';

/** A pack never changes, so one that was made when fewer secrets were recognised can only be removed. */
export async function checkSecrets(signal?: AbortSignal): Promise<Result> {
  const packIds = await findPacksWithSecrets(signal);
  if (packIds.length === 0) return { status: 'ok', summary: 'No pack shows a secret that PackedIn recognises.' };
  const needed = (await planRemoval(packIds)).filter(({ dependents }) => dependents.length > 0);
  return {
    status: 'warning',
    summary: `${counted(packIds.length, 'pack holds', 'packs hold')} secrets that are now masked: ${packIds.join(', ')}.`,
    remedy: [`Run "packedin packs --remove ${packIds.join(' ')}".`, ...needed.map(describeRemoval)].join(' '),
    packIds,
  };
}
