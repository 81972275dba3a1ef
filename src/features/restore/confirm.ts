// What the tool `confirm` does.
import fs from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadHistory } from '../../agents/shared/history/open';
import { readStatus } from '../../agents/shared/sessions/log';
import { buildPack } from '../../core/pack/build';
import type { Pack } from '../../core/pack/manifest';
import { openPack } from '../../core/pack/store';
import { attempt } from '../../support/hook-log';
import { splitByBytes } from '../../support/split-bytes';
import { markChecks, type CheckReply } from '../handoff/check';
import { noteTrial, stepDown } from '../handoff/densities';
import { roomForRestore } from './allowance';
import { findSighting } from './evidence';
import { describeFailure } from './outcome';
import { mostTextTokens, type Delivery } from './parts';
import type { Built, Phase } from './phase';
import { advance, readPhase, type Thread } from './round';
import { say } from './send';

/** An agent writes its log in the background, so the answers can arrive a moment before the parts' records. */
const LOOKS = 20;
const PAUSE_MS = 100;

/** Marks the agent's answers, if the log shows that it had the whole pack. */
export async function confirmRestore(thread: Thread, reply: CheckReply): Promise<Delivery> {
  const phase = await awaitDelivery(thread);
  if (phase.name !== 'delivered' || phase.round.build.state !== 'built') return refuse(phase);
  const { build, time } = phase.round;
  const pack = await openPack(build.packId);
  const failed = markChecks(pack.manifest, reply).filter(({ passed }) => !passed);
  const mistakes = failed.length > 0 ? `${failed.map(({ detail }) => detail).join('; ')}.` : undefined;
  const essentials = mistakes ? await attempt('essentials', () => buildEssentials(thread, build)) : undefined;
  const addedTokens = essentials?.manifest.tokens.total ?? 0;
  const misreadPages = failed.some(({ name }) => name === 'pixels');
  const marked = await advance(thread, { type: 'answers', round: time, mistakes, misreadPages, addedTokens });
  if (!marked.effects.some(({ type }) => type === 'give-marks')) return refuse(marked.phase);
  await attempt('density', async () => {
    const { provider = 'openai', model = '' } = build;
    if (misreadPages) await stepDown(provider, model, pack.manifest.density);
    else if (!mistakes) await noteTrial(provider, model, pack.manifest, reply);
  });
  if (!mistakes) return say('Verified. Carry on with the task, and use recall for exact text.');

  const verdict = `The check failed: ${mistakes} Do not rely on what you read from the pages, and use recall for exact text.`;
  if (!essentials) return say(`${verdict} The briefing is in ${pack.handoffPath}. Carry on with the task.`);
  const [text] = splitByBytes(await fs.readFile(essentials.handoffPath, 'utf8'), build.partBytes);
  return say(`${verdict} The essentials follow as text. Read them, and carry on with the task.\n\n${text}`);
}

async function awaitDelivery(thread: Thread): Promise<Phase> {
  let phase = await readPhase(thread.threadId);
  for (let look = 0; look < LOOKS && phase.name === 'sending' && phase.receipts.length === phase.parts; look++) {
    if (look > 0) await sleep(PAUSE_MS);
    const sighting = await findSighting(thread, phase);
    if (sighting) ({ phase } = await advance(thread, { type: 'log-read', round: phase.round.time, sighting }));
  }
  return phase;
}

/** Why the answers are not marked. */
function refuse(phase: Phase): Delivery {
  if (phase.name === 'checked') return say('The check has been taken already. Carry on with the task.');
  if (phase.name === 'falling-back' || phase.name === 'aside') {
    return say(`There is no check to take. ${describeFailure(phase.failure)} Carry on with the task.`);
  }
  if (phase.name !== 'sending') return say('No pack has been sent, so there is nothing to confirm.');
  const parts = Array.from({ length: phase.parts }, (_, index) => index + 1);
  const missing = parts.find((number) => !phase.receipts.some(({ part }) => part === number));
  if (missing) return say(`Call restore with part ${missing} first.`);
  return say('What restore returned is not in your context, so there is nothing to confirm. Carry on with the task.');
}

/** A pack of text alone, which fits one tool output and the room that is still left. */
async function buildEssentials({ rollout }: Thread, { limitTokens, partBytes }: Built): Promise<Pack> {
  const room = roomForRestore(limitTokens, (await readStatus(rollout)).usedTokens ?? 0);
  const budget = Math.min(room, mostTextTokens(partBytes, 1));
  return buildPack(await loadHistory(rollout), { budget, density: 'text', reader: 'same-thread' });
}
