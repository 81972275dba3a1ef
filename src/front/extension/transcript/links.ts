import * as vscode from 'vscode';
import * as z from 'zod';
import type { PinView } from '../../../features/gallery/views';
import { ending } from '../../../support/text';
import { placeSchema, type Place } from './documents';
import type { Entry, TranscriptPart } from '../../../features/transcript/parts';

/** Not in the palette, and no part of the extension's public commands. */
export const FOLLOW_LINK = '_packedin.followTranscriptLink';

const LONGEST_NAME = 40;

const { source } = placeSchema.shape;

export const linkSchema = z.discriminatedUnion('to', [
  z.object({ to: z.literal('log'), path: z.string(), line: z.int().positive() }),
  z.object({ to: z.literal('file'), path: z.string(), line: z.int() }),
  z.object({ to: z.literal('part'), source, part: z.int().positive() }),
  z.object({ to: z.literal('pin'), source, address: z.string(), label: z.string() }),
  z.object({ to: z.literal('unpin'), source, id: z.string() }),
]);

export type Link = z.infer<typeof linkSchema>;

/** It gets its command only when it comes into view: handing thousands to the editor would stall the extension host. */
export class LinkLens extends vscode.CodeLens {
  constructor(
    line: number,
    private readonly title: string,
    private readonly link: Link,
    private readonly tooltip?: string,
  ) {
    super(new vscode.Range(line, 0, line, 0));
  }

  resolve(): this {
    this.command = { title: this.title, tooltip: this.tooltip, command: FOLLOW_LINK, arguments: [this.link] };
    return this;
  }
}

/** The links above each event: to pin it, and on to its line in the log and its files. */
export function linksOf({ entries, partCount }: TranscriptPart, place: Place, pins: PinView[]): LinkLens[] {
  const toPart = (part: number, line: number) =>
    part >= 1 && part <= partCount
      ? [new LinkLens(line, `Part ${part} of ${partCount}`, { ...place, to: 'part', part })]
      : [];
  const last = entries.at(-1);
  return [
    ...toPart(place.part - 1, entries[0]?.line ?? 0),
    ...entries.flatMap((entry) => linksOfEntry(entry, place, pins)),
    ...toPart(place.part + 1, last ? last.line + last.lineCount : 0),
  ];
}

function linksOfEntry(entry: Entry, { source }: Place, pins: PinView[]): LinkLens[] {
  const { address, label, line } = entry;
  const pin = pins.find((one) => one.address === address && one.label === label);
  const pinning = pin
    ? new LinkLens(line, '$(pinned) Unpin', { to: 'unpin', source, id: pin.id })
    : new LinkLens(line, 'Pin', { to: 'pin', source, address, label });
  // Links do not wrap, so those of any length come last.
  return [
    ...(entry.lineCount > 1 ? [pinning] : []),
    new LinkLens(line, `Log line ${entry.source.line}`, { to: 'log', ...entry.source }),
    ...entry.files.map((file) => new LinkLens(line, titleOf(file.name), { to: 'file', ...file }, file.path)),
  ];
}

/** `$(name)` in a title is an icon. */
function titleOf(file: string): string {
  return (file.length > LONGEST_NAME ? `…${ending(file, LONGEST_NAME - 1)}` : file).replaceAll('$(', '\\$(');
}
