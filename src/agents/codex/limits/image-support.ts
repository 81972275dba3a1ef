// Whether an endpoint takes an image in a tool's result. Such an image stays in the thread, so an endpoint that refuses
// it refuses every later request too. That must be found out in another thread.
import { randomInt } from 'node:crypto';
import * as z from 'zod';
import { renderPages } from '../../../core/pages/render';
import { CODEX_PROFILE } from '../models';
import { sha256 } from '../../../support/hash';
import { storePath } from '../../../support/locations';
import { readStored, type StoredFormat, undefinedIfDamaged, writeStored } from '../../../support/stored';
import type { AppServer } from '../app-server/client';
import { evidenceItems } from '../app-server/injected-items';
import { isRejection } from '../../shared/threads/model-error';
import { openSideThread, type SideThreadOptions } from '../app-server/side-thread';
import { type Answer, faultOf } from '../../shared/threads/answer';
import { injectItems } from '../app-server/threads';
import { ask } from '../app-server/turn';
import { readFolderConfig } from './config';
import { endpointOf } from './endpoint';

export const PROBE_PROMPT = '[PackedIn] Reply with the words on the page above, and use no tool.';
const PROBE_WORDS = 'apple bridge candle forest garden island lemon mirror orange pencil river tiger window'.split(' ');
const WORDS_SHOWN = 4;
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

/** Notes that a model has read a page in a tool's result, in a thread that PackedIn started. */
export async function rememberImages(thread: { provider: string; model: string; cwd?: string }): Promise<void> {
  await saveFinding(endpointOf(await readFolderConfig(thread.cwd), thread.provider).key, thread.model, true);
}

/**
 * Shows the model a few words on a page, in a thread that is thrown away. It must read them, since a proxy may drop an
 * image without complaint. A failure that says nothing about images is thrown.
 */
export async function probeImages(
  server: AppServer,
  options: SideThreadOptions,
  onAsked: () => void,
): Promise<boolean> {
  const unused = [...PROBE_WORDS];
  const words = Array.from({ length: WORDS_SHOWN }, () => unused.splice(randomInt(unused.length), 1)).flat();
  const type = { density: 'large', format: CODEX_PROFILE.pageFormat, proof: false } as const;
  const pngs = renderPages([{ text: words.join(' ') }], type).map(({ png }) => png);
  const threadId = await openSideThread(server, {
    ...options,
    config: { ...options.config, project_doc_max_bytes: 0 },
  });
  await injectItems(server, threadId, evidenceItems('tool-output', pngs, ''));
  onAsked();
  let answer: Answer;
  try {
    answer = await ask(server, { threadId, prompt: PROBE_PROMPT });
  } catch (error) {
    if (isRejection(error)) return false;
    throw error;
  }
  const fault = faultOf(answer);
  if (fault) throw new Error(`The probe showed nothing, because ${fault}.`);
  return words.filter((word) => answer.text.toLowerCase().includes(word)).length >= WORDS_SHOWN - 1;
}

function findingFile(endpoint: string, model: string): string {
  return storePath('endpoints', `${sha256(`${endpoint}\n${model}`).slice(0, 16)}.json`);
}
