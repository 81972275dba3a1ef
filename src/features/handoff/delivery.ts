import { askForJson } from '../../agents/shared/threads/answer';
import { isRejection } from '../../agents/shared/threads/model-error';
import type { Driver, NewThread, Parcel } from '../../agents/shared/threads/threads';
import type { Pack } from '../../core/pack/manifest';
import type { Density } from '../../core/pages/model';
import { TransientError } from '../../support/errors';
import { writeFileAtomically } from '../../support/files';
import { counted } from '../../support/text';
import { checkPrompt, checkReplySchema, markChecks } from './check';
import { noteTrial, stepDown } from './densities';
import { buildParcel } from './parcel';
import type { Journal } from './journal';
import type { Check } from './model';
import { handoffsPath } from './records';

export interface Delivery {
  thread: NewThread;
  pack: Pack;
}

interface Attempt extends Delivery {
  form: Parcel['form'];
}

/**
 * Puts a pack in a thread and proves that it arrived. Where the model cannot read the pages, or the provider refuses
 * their form, it starts again in a fresh thread with something plainer.
 */
export async function deliver(
  driver: Driver,
  first: Delivery,
  repack: (density: Density) => Promise<Pack>,
  journal: Journal,
): Promise<Delivery> {
  let attempt: Attempt = { ...first, form: 'tool-output' };
  for (;;) {
    await inject(attempt, journal);
    const next = await verify(driver, attempt, journal).catch((error: unknown) =>
      afterRefusal(error, driver, attempt, journal),
    );
    if (!next) return attempt;
    await discardThread(attempt.thread, journal);
    const pack = next.density ? await repack(next.density) : attempt.pack;
    attempt = { thread: await driver.startThread(), pack, form: next.form ?? attempt.form };
  }
}

export async function discardThread(thread: NewThread, { record }: Journal): Promise<void> {
  await thread.archive?.();
  record.openThreadIds = record.openThreadIds.filter((id) => id !== thread.id);
}

/** What to do differently in the next attempt. */
interface Change {
  density?: Density;
  form?: Parcel['form'];
}

async function inject({ thread, pack, form }: Attempt, journal: Journal): Promise<void> {
  const pages = pack.pages.length;
  journal.begin('injecting', `Sending the briefing${pages ? ` and ${counted(pages, 'page')}` : ''} to a new thread`);
  const parcel = await buildParcel(pack, form);
  const text = `${parcel.message}\n\n${parcel.text}`;
  const textPath = handoffsPath(`${journal.record.id}.txt`);
  const bytes = parcel.pages.reduce((sum, png) => sum + png.toString('base64').length, Buffer.byteLength(text));
  journal.record.sent = { density: pack.manifest.density, form, textPath, pages, bytes };
  await (thread.archive ? journal.noteOpenThread(thread.id) : journal.save());
  await writeFileAtomically(textPath, text);
  await thread.give(parcel);
}

async function verify(driver: Driver, attempt: Attempt, journal: Journal): Promise<Change | undefined> {
  const failed = (checks: Check[], name: Check['name']) => checks.find((check) => check.name === name && !check.passed);
  let checks = await runChecks(attempt, journal);
  // One slip or stray tool call should not cost the user the handoff.
  if (failed(checks, 'state')) checks = await runChecks(attempt, journal);
  if (failed(checks, 'state')) throw unverified(checks);
  const misread = failed(checks, 'pixels');
  if (!misread) {
    if (attempt.form === 'tool-output' && attempt.pack.pages.length > 0)
      await driver.notePagesRead(attempt.thread.model);
    return undefined;
  }
  const { provider, model } = attempt.thread.model;
  const density = await stepDown(provider, model, misread.density);
  journal.warn(
    `${model} could not read the "${misread.density}" pages (${misread.detail}), so the handoff steps down to ` +
      `"${density}". Later handoffs will too, until it has read denser samples exactly, or you calibrate.`,
  );
  return { density };
}

async function runChecks({ thread, pack }: Attempt, journal: Journal): Promise<Check[]> {
  journal.begin(
    'verifying',
    `Checking that the model can read the ${pack.pages.length ? 'pages and the ' : ''}briefing`,
  );
  const answer = await askForJson((question) => thread.ask(question), checkPrompt(pack.manifest), checkReplySchema);
  journal.record.earlierAcks.push(...journal.record.acks);
  journal.record.acks = markChecks(pack.manifest, answer.fault ?? answer.value);
  await journal.spend('verification', answer.usage);
  if (answer.value && journal.record.acks.every(({ passed }) => passed))
    // A trial fails nothing, not even where it cannot be noted.
    await noteTrial(thread.model.provider, thread.model.model, pack.manifest, answer.value).catch(() => undefined);
  return journal.record.acks;
}

function unverified(checks: Check[]): TransientError {
  const detail = checks.find(({ name }) => name === 'state')?.detail ?? '';
  return new TransientError(
    `The model failed the check on the briefing twice: ${detail}.`,
    'Try again, or switch the session to a more capable model first.',
  );
}

function afterRefusal(error: unknown, { takesQuotes }: Driver, { pack, form }: Attempt, journal: Journal): Change {
  if (!isRejection(error)) throw error;
  if (form === 'tool-output' && takesQuotes) {
    journal.warn(
      `The provider refused the pack as tool output (${error.detail}), so it goes in as a quoted message. ` +
        'A compaction may keep such a message instead of dropping it.',
    );
    return { form: 'quoted' };
  }
  if (pack.pages.length === 0) throw error;
  journal.warn(`The provider refused the pages (${error.detail}), so the handoff steps down to "text".`);
  return { density: 'text', form: 'tool-output' };
}
