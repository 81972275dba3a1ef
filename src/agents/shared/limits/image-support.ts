// Whether an endpoint takes an image in a tool's result. Such an image stays in the thread, so an endpoint that refuses
// it refuses every later request too. That must be found out in another thread.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { PageFormat } from '../../../core/pages/model';
import { renderPages } from '../../../core/pages/render';
import { sha256 } from '../../../support/hash';
import { storePath } from '../../../support/locations';
import { readStored, type StoredFormat, undefinedIfDamaged, writeStored } from '../../../support/stored';

const PROBE_WORDS = 'apple bridge candle forest garden island lemon mirror orange pencil river tiger window'.split(' ');
const WORDS_SHOWN = 4;
/** Less than a compaction takes. A later answer is kept for the next restore. */
const PROBE_PATIENCE_MS = 8000;
export const PROBE_TIMEOUT_MS = 90_000;
/** Another model can come to stand behind the same address and name. */
const FRESH_MS = 24 * 60 * 60_000;

const findingSchema = z.object({ model: z.string(), takesImages: z.boolean(), foundAt: z.string() });
const FORMAT: StoredFormat<z.infer<typeof findingSchema>> = {
  name: 'record of an endpoint',
  version: 1,
  schema: findingSchema,
};

export async function readFinding(endpoint: string, model: string) {
  const finding = await readStored(findingFile(endpoint, model), FORMAT).catch(() => undefined);
  return finding && { takesImages: finding.takesImages, isFresh: Date.now() - Date.parse(finding.foundAt) < FRESH_MS };
}

export async function saveFinding(endpoint: string, model: string, takesImages: boolean): Promise<void> {
  const file = findingFile(endpoint, model);
  // Refuses to replace a file of a newer format.
  await readStored(file, FORMAT).catch(undefinedIfDamaged);
  await writeStored(file, { model, takesImages, foundAt: new Date().toISOString() }, FORMAT);
}

/** A few words on a page. The model must read them, since a proxy may drop an image without complaint. */
export function drawProbe(format: PageFormat): { pngs: Buffer[]; wasRead: (answer: string) => boolean } {
  const unused = [...PROBE_WORDS];
  const words = Array.from({ length: WORDS_SHOWN }, () => unused.splice(randomInt(unused.length), 1)).flat();
  return {
    pngs: renderPages([{ text: words.join(' ') }], { density: 'large', proof: false, format }).map(({ png }) => png),
    wasRead: (answer) => words.filter((word) => answer.toLowerCase().includes(word)).length >= WORDS_SHOWN - 1,
  };
}

/**
 * Returns when the endpoint is known, or has kept us waiting too long since `probe` asked it. A probe throws a failure
 * that says nothing about images. What was known before then stands, and the next restore tries again.
 */
export async function tryEndpoint(
  endpoint: string,
  model: string,
  probe: (onAsked: () => void) => Promise<boolean>,
): Promise<void> {
  if ((await readFinding(endpoint, model))?.isFresh) return;
  await new Promise<void>((stopWaiting) => {
    probe(() => void sleep(PROBE_PATIENCE_MS, undefined, { ref: false }).then(stopWaiting))
      .then((takesImages) => saveFinding(endpoint, model, takesImages))
      .then(stopWaiting, () => stopWaiting());
  });
}

function findingFile(endpoint: string, model: string): string {
  return storePath('endpoints', `${sha256(`${endpoint}\n${model}`).slice(0, 16)}.json`);
}
