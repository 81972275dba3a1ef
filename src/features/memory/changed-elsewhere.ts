import { maskSecrets } from '../../support/secrets';
import { readWeighedMemory } from './learning/later-words';
import { locateProject } from './project';
import { ruleWording } from './retrieval/wording';
import { isChangedOutside } from './standing';

/** Agents cut a hook's text at about 10,000 bytes, and other notices stand beside this one. */
const MOST_BYTES = 6000;

/** A briefing is written from one thread, so it cannot know what the user has said in others about that thread's rules. */
export async function rulesChangedElsewhere(cwd: string, threadId: string): Promise<string | undefined> {
  const { records } = await readWeighedMemory(await locateProject(cwd));
  let text = '';
  for (const rule of records) {
    const isOwn = [rule.source, rule.held?.source].some((source) => source?.threadId === threadId);
    if (!isOwn || !isChangedOutside(rule, [threadId])) continue;
    const item = `\n- ${maskSecrets(ruleWording(rule)).text}`;
    if (Buffer.byteLength(text + item) <= MOST_BYTES) text += item;
  }
  return text ? `The user has spoken elsewhere about rules that they gave in this thread.${text}` : undefined;
}
