// Finds out through Codex whether an endpoint takes an image in a tool's result.
import { drawProbe, saveFinding } from '../../shared/limits/image-support';
import type { AppServer } from '../app-server/client';
import { evidenceItems } from '../app-server/injected-items';
import { isRejection } from '../../shared/threads/model-error';
import { openSideThread, type SideThreadOptions } from '../app-server/side-thread';
import { type Answer, faultOf } from '../../shared/threads/answer';
import { injectItems } from '../app-server/threads';
import { ask } from '../app-server/turn';
import { CODEX_PROFILE } from '../models';
import { readFolderConfig } from './config';
import { endpointOf } from './endpoint';

export const PROBE_PROMPT = '[PackedIn] Reply with the words on the page above, and use no tool.';

/** Notes that a model has read a page in a tool's result, in a thread that PackedIn started. */
export async function rememberImages(thread: { provider: string; model: string; cwd?: string }): Promise<void> {
  await saveFinding(endpointOf(await readFolderConfig(thread.cwd), thread.provider).key, thread.model, true);
}

/** Shows the model the page in a thread that is thrown away. */
export async function probeImages(
  server: AppServer,
  options: SideThreadOptions,
  onAsked: () => void,
): Promise<boolean> {
  const { pngs, wasRead } = drawProbe(CODEX_PROFILE.pageFormat);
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
  return wasRead(answer.text);
}
