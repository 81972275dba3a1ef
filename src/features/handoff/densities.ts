import * as z from 'zod';
import { DENSITIES, type Density } from '../../core/pages/model';
import { sha256 } from '../../support/hash';
import { storePath } from '../../support/locations';
import { readStored, type StoredFormat, writeStored } from '../../support/stored';

const DEFAULT_DENSITY = 'standard';
const NEXT_LOWER = { dense: 'standard', standard: 'large', large: 'text', text: 'text' } as const;

const settingSchema = z.object({
  provider: z.string(),
  model: z.string(),
  density: z.enum(DENSITIES),
  setBy: z.enum(['calibration', 'failed-ack']),
  setAt: z.string(),
});

type DensitySetting = z.infer<typeof settingSchema>;

const SETTING_FORMAT: StoredFormat<DensitySetting> = { name: 'density setting', version: 1, schema: settingSchema };

/** The density that handoffs use for a model unless the user names one. */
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
  if (rank(density) < rank(await densityFor(provider, model))) {
    await rememberDensity({ provider, model, density, setBy: 'failed-ack' });
  }
  return density;
}

function rank(density: Density): number {
  return density === 'text' ? 0 : 1 + rank(NEXT_LOWER[density]);
}

/** One file for each model, so that processes which learn about different models cannot undo each other. */
function settingFile(provider: string, model: string): string {
  return storePath('densities', `${sha256(`${provider}\n${model}`).slice(0, 16)}.json`);
}
