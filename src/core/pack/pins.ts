import fs from 'node:fs/promises';
import * as z from 'zod';
import type { SessionEvent } from '../history/events';
import type { StateSection } from '../briefing/section';
import { defuse } from '../briefing/sections/fit';
import { describeError, PackedInError } from '../../support/errors';
import { listFolder } from '../../support/files';
import { sha256 } from '../../support/hash';
import { KnownSecrets, type Fingerprint } from '../../support/known-secrets';
import { storePath } from '../../support/locations';
import { maskSecrets } from '../../support/secrets';
import { readStored, writeStored, type StoredFormat } from '../../support/stored';
import { formatNumber } from '../../support/text';
import { labelOf } from './transcript';

const LONGEST_PIN = 40_000;

const pinSchema = z.object({
  id: z.string().regex(/^\w+$/),
  threadId: z.string().regex(/^[\w-]+$/),
  createdAt: z.string(),
  text: z.string(),
  /** Absent for a note that the user wrote. */
  event: z.object({ address: z.string(), label: z.string(), isTyped: z.boolean().optional() }).optional(),
});

/** Text that stays text, whole, in every later pack of a thread's chain. */
export type Pin = z.infer<typeof pinSchema>;

const PIN_FORMAT: StoredFormat<Pin> = { name: 'pin', version: 1, schema: pinSchema };

/** Pins an event, or a note given as a string. Pinning the same thing twice makes one pin. */
export async function addPin(
  threadId: string,
  subject: SessionEvent | string,
  knownSecrets: Fingerprint[] = [],
): Promise<Pin> {
  const text =
    typeof subject === 'string' ? maskSecrets(subject.trim(), new KnownSecrets(knownSecrets)).text : subject.text;
  if (text === '')
    throw new PackedInError('There is no text to pin.', 'Write a note, or choose an event that has text.');
  if (text.length > LONGEST_PIN) {
    const limit = `a pin holds at most ${formatNumber(LONGEST_PIN)}`;
    throw new PackedInError(
      `That is ${formatNumber(text.length)} characters, and ${limit}.`,
      'Pin the part that matters as a note.',
    );
  }
  const event = typeof subject === 'string' ? undefined : describeEvent(subject);
  const id = sha256(`${event?.address ?? ''}\n${text}`).slice(0, 12);
  const pin = pinSchema.parse({ id, threadId, createdAt: new Date().toISOString(), text, event });
  await writeStored(pinPath(pin), pin, PIN_FORMAT);
  return pin;
}

function describeEvent(event: SessionEvent): Pin['event'] {
  return { address: event.address, label: labelOf(event), isTyped: event.kind === 'user' && !event.quoted };
}

/** The pins of a chain's threads, oldest first. One that cannot be read is reported and left alone. */
export async function listPins(
  threadIds: string[],
  knownSecrets: Fingerprint[] = [],
): Promise<{ pins: Pin[]; problems: string[] }> {
  const known = new KnownSecrets(knownSecrets);
  const pins: Pin[] = [];
  const problems: string[] = [];
  for (const threadId of new Set(threadIds)) {
    for (const name of (await listFolder(storePath('pins', threadId))).filter((file) => file.endsWith('.json'))) {
      try {
        const pin = await readStored(storePath('pins', threadId, name), PIN_FORMAT);
        if (pin) pins.push({ ...pin, text: maskSecrets(pin.text, known).text });
      } catch (error) {
        problems.push(describeError(error));
      }
    }
  }
  return { pins: pins.sort((one, other) => one.createdAt.localeCompare(other.createdAt)), problems };
}

export async function removePin(pin: Pick<Pin, 'threadId' | 'id'>): Promise<void> {
  await fs.rm(pinPath(pinSchema.pick({ threadId: true, id: true }).parse(pin)), { force: true });
}

/** Pinning a tool's output, or a message that quotes something, keeps it, but does not make it the user's word. */
export function pinSections(pins: Pin[]): StateSection[] {
  const isUsers = ({ event }: Pin) => !event || event.isTyped === true;
  const describe = ({ event, text }: Pin) => `${event ? `@${event.address} ${event.label}` : 'Note'}: ${defuse(text)}`;
  const body = (chosen: Pin[]) => [...new Set(chosen.map(describe))].join('\n');
  const sections: StateSection[] = [
    { id: 'pinned-notes', title: 'Pinned by the user', origin: 'user', body: body(pins.filter(isUsers)) },
    {
      id: 'pinned-events',
      title: 'Pinned events',
      origin: 'observed',
      body: body(pins.filter((pin) => !isUsers(pin))),
    },
  ];
  return sections.filter((section) => section.body !== '');
}

function pinPath({ threadId, id }: Pick<Pin, 'threadId' | 'id'>): string {
  return storePath('pins', threadId, `${id}.json`);
}
