import { openSideThread } from '../../agents/codex/app-server/side-thread';
import { askForJson } from '../../agents/codex/app-server/structured';
import type { InjectionForm } from '../../agents/codex/app-server/injected-items';
import { archiveThread, configuredLimits, injectItems } from '../../agents/codex/app-server/threads';
import { isRejection } from '../../agents/codex/app-server/model-error';
import type { AppServer } from '../../agents/codex/app-server/client';
import { rememberImages } from '../../agents/codex/limits/image-support';
import type { Pack } from '../../core/pack/manifest';
import type { Density } from '../../core/pages/model';
import { TransientError } from '../../support/errors';
import { writeFileAtomically } from '../../support/files';
import { counted } from '../../support/text';
import { checkPrompt, checkReplySchema, markChecks } from './check';
import { stepDown } from './densities';
import { buildInjection } from './injection';
import type { Journal } from './journal';
import type { Check } from './model';
import { type NewThread, startThread } from '../../agents/codex/app-server/new-thread';
import { handoffsPath } from './records';

export interface Delivery {
  thread: NewThread;
  pack: Pack;
}

interface Attempt extends Delivery {
  form: InjectionForm;
}

/**
 * Puts a pack in a thread and proves that it arrived. Where the model cannot read the pages, or the provider refuses
 * their form, it starts again in a fresh thread with something plainer.
 */
export async function deliver(
  server: AppServer,
  first: Delivery,
  repack: (density: Density) => Promise<Pack>,
  journal: Journal,
): Promise<Delivery> {
  let attempt: Attempt = { ...first, form: 'tool-output' };
  for (;;) {
    await inject(server, attempt, journal);
    const next = await verify(server, attempt, journal).catch((error: unknown) =>
      afterRefusal(error, attempt, journal),
    );
    if (!next) return attempt;
    await discardThread(server, attempt.thread.id, journal);
    const pack = next.density ? await repack(next.density) : attempt.pack;
    attempt = { thread: await startThread(server, attempt.thread.settings), pack, form: next.form ?? attempt.form };
  }
}

export async function discardThread(server: AppServer, threadId: string, { record }: Journal): Promise<void> {
  await archiveThread(server, threadId);
  record.openThreadIds = record.openThreadIds.filter((id) => id !== threadId);
}

/** What to do differently in the next attempt. */
interface Change {
  density?: Density;
  form?: InjectionForm;
}

async function inject(server: AppServer, { thread, pack, form }: Attempt, journal: Journal): Promise<void> {
  const pages = pack.pages.length;
  journal.begin('injecting', `Sending the briefing${pages ? ` and ${counted(pages, 'page')}` : ''} to a new thread`);
  const { toolOutput } = await configuredLimits(server, thread.settings.cwd);
  const { items, text } = await buildInjection(pack, form, toolOutput);
  const textPath = handoffsPath(`${journal.record.id}.txt`);
  const bytes = Buffer.byteLength(JSON.stringify(items));
  journal.record.sent = { density: pack.manifest.density, form, textPath, pages, bytes };
  await journal.noteOpenThread(thread.id);
  await writeFileAtomically(textPath, text);
  await injectItems(server, thread.id, items);
}

async function verify(server: AppServer, attempt: Attempt, journal: Journal): Promise<Change | undefined> {
  const failed = (checks: Check[], name: Check['name']) => checks.find((check) => check.name === name && !check.passed);
  let checks = await runChecks(server, attempt, journal);
  // One slip or stray tool call should not cost the user the handoff.
  if (failed(checks, 'state')) checks = await runChecks(server, attempt, journal);
  if (failed(checks, 'state')) throw unverified(checks);
  const misread = failed(checks, 'pixels');
  if (!misread) {
    if (attempt.form === 'tool-output' && attempt.pack.pages.length > 0) await rememberImages(attempt.thread.settings);
    return undefined;
  }
  const { provider, model } = attempt.thread.settings;
  const density = await stepDown(provider, model, misread.density);
  journal.warn(
    `${model} could not read the "${misread.density}" pages (${misread.detail}), so the handoff steps down to ` +
      `"${density}". Later handoffs will too, until you calibrate.`,
  );
  return { density };
}

async function runChecks(server: AppServer, { thread, pack }: Attempt, journal: Journal): Promise<Check[]> {
  journal.begin(
    'verifying',
    `Checking that the model can read the ${pack.pages.length ? 'pages and the ' : ''}briefing`,
  );
  const fork = await openSideThread(server, { ...thread.settings, forkOf: thread.id });
  const answer = await askForJson(server, fork, checkPrompt(pack.manifest), checkReplySchema);
  journal.record.earlierAcks.push(...journal.record.acks);
  journal.record.acks = markChecks(pack.manifest, answer.fault ?? answer.value);
  await journal.spend('verification', answer.usage);
  return journal.record.acks;
}

function unverified(checks: Check[]): TransientError {
  const detail = checks.find(({ name }) => name === 'state')?.detail ?? '';
  return new TransientError(
    `The model failed the check on the briefing twice: ${detail}.`,
    'Try again, or switch the session to a more capable model first.',
  );
}

function afterRefusal(error: unknown, { pack, form }: Attempt, journal: Journal): Change {
  if (!isRejection(error)) throw error;
  if (form === 'tool-output') {
    journal.warn(
      `The provider refused the pack as tool output (${error.detail}), so it goes in as a quoted message. ` +
        "Codex's compaction may keep such a message instead of dropping it.",
    );
    return { form: 'quoted' };
  }
  if (pack.pages.length === 0) throw error;
  journal.warn(`The provider refused the pages (${error.detail}), so the handoff steps down to "text".`);
  return { density: 'text', form: 'tool-output' };
}
