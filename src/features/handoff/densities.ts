import * as z from 'zod';
import type { Manifest } from '../../core/pack/manifest';
import { DENSER, DENSITIES, type Density } from '../../core/pages/model';
import { sha256 } from '../../support/hash';
import { storePath } from '../../support/locations';
import { readStored, type StoredFormat, writeStored } from '../../support/stored';
import { countExact, type CheckReply } from './check';

const DEFAULT_DENSITY = 'standard';
const NEXT_LOWER = { dense: 'standard', standard: 'large', large: 'text', text: 'text' } as const;
/** Exact readings in a row that move a model up. Each setback doubles that, so that it does not go to and fro. */
const READINGS_NEEDED = 3;
const MOST_DOUBLINGS = 3;

const settingSchema = z.object({
  provider: z.string(),
  model: z.string(),
  density: z.enum(DENSITIES),
  setBy: z.enum(['default', 'calibration', 'failed-ack', 'trial']),
  setAt: z.string(),
  /** How often in a row it has read the next denser type exactly. */
  readings: z.number().optional(),
  /** How often it failed at a density to which such readings had moved it. */
  setbacks: z.number().optional(),
});

type DensitySetting = z.infer<typeof settingSchema>;

const SETTING_FORMAT: StoredFormat<DensitySetting> = { name: 'density setting', version: 2, schema: settingSchema };

/** The density that packs use for a model unless the user names one. */
export async function densityFor(provider: string, model: string): Promise<Density> {
  return (await readStored(settingFile(provider, model), SETTING_FORMAT))?.density ?? DEFAULT_DENSITY;
}

export async function rememberDensity(setting: Omit<DensitySetting, 'setAt'>): Promise<void> {
  const file = settingFile(setting.provider, setting.model);
  // Refuses to replace a file of a newer format.
  await readStored(file, SETTING_FORMAT);
  await writeStored(file, { ...setting, setAt: new Date().toISOString() }, SETTING_FORMAT);
}

/** Notes that a model could not read a density, and gives the one to try next. */
export async function stepDown(provider: string, model: string, failed: Density): Promise<Density> {
  const density = NEXT_LOWER[failed];
  const known = await readStored(settingFile(provider, model), SETTING_FORMAT);
  if (rank(density) < rank(known?.density ?? DEFAULT_DENSITY)) {
    const setbacks = (known?.setbacks ?? 0) + Number(known?.setBy === 'trial');
    await rememberDensity({ provider, model, density, setBy: 'failed-ack', setbacks });
  }
  return density;
}

/**
 * Notes how a model that passed a check read its trial of the next denser type. A model that gets text alone sees no
 * trial, so there the passed checks count the time until pages are tried again.
 */
export async function noteTrial(
  provider: string,
  model: string,
  { pages }: Manifest,
  reply: CheckReply,
): Promise<void> {
  const stored = await readStored(settingFile(provider, model), SETTING_FORMAT);
  const known = stored ?? { provider, model, density: DEFAULT_DENSITY, setBy: 'default' };
  const { readings = 0, setbacks = 0 } = stored ?? {};
  const [denser, trial] = [DENSER[known.density], pages.at(-1)?.trial];
  if (!denser || (known.density !== 'text' && trial?.density !== denser)) return;
  const isExact = !trial || countExact(trial.probes, reply.strings) === trial.probes.length;
  // A calibration found whole pages of that type too hard, which weighs as much as a setback.
  const doublings = Math.min(MOST_DOUBLINGS, setbacks + Number(known.setBy === 'calibration'));
  if (isExact && readings + 1 >= READINGS_NEEDED * 2 ** doublings)
    await rememberDensity({ provider, model, density: denser, setBy: 'trial', setbacks });
  else await rememberDensity({ ...known, readings: isExact ? readings + 1 : 0 });
}

function rank(density: Density): number {
  return density === 'text' ? 0 : 1 + rank(NEXT_LOWER[density]);
}

/** One file for each model, so that processes which learn about different models cannot undo each other. */
function settingFile(provider: string, model: string): string {
  return storePath('densities', `${sha256(`${provider}\n${model}`).slice(0, 16)}.json`);
}
