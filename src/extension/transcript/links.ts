import * as vscode from 'vscode';
import * as z from 'zod';
import type { PinView } from '../gallery/views';
import { placeSchema, type Place } from './documents';
import type { Entry, TranscriptPart } from './parts';

/** Not in the palette, and no part of the extension's public commands. */
export const FOLLOW_LINK = '_packedin.followTranscriptLink';

const { source } = placeSchema.shape;

export const linkSchema = z.discriminatedUnion('to', [
  z.object({ to: z.literal('rollout'), path: z.string(), line: z.int().positive() }),
  z.object({ to: z.literal('file'), path: z.string(), line: z.int() }),
  z.object({ to: z.literal('part'), source, part: z.int().positive() }),
  z.object({ to: z.literal('pin'), source, address: z.string() }),
  z.object({ to: z.literal('unpin'), source, id: z.string() }),
]);

export type Link = z.infer<typeof linkSchema>;

/** The links above each event: on to its rollout line and its files, and to pin it. */
export function linksOf({ entries, partCount }: TranscriptPart, place: Place, pins: PinView[]): vscode.CodeLens[] {
  const toPart = (part: number, line: number) =>
    part >= 1 && part <= partCount ? [lens(line, `Part ${part} of ${partCount}`, { ...place, to: 'part', part })] : [];
  const last = entries.at(-1);
  return [
    ...toPart(place.part - 1, entries[0]?.line ?? 0),
    ...entries.flatMap((entry) => linksOfEntry(entry, place, pins)),
    ...toPart(place.part + 1, last ? last.line + last.lineCount : 0),
  ];
}

function linksOfEntry(entry: Entry, { source }: Place, pins: PinView[]): vscode.CodeLens[] {
  const { address, line } = entry;
  const pin = pins.find((one) => one.address === address);
  const pinning = pin
    ? lens(line, '$(pinned) Unpin', { to: 'unpin', source, id: pin.id })
    : lens(line, 'Pin', { to: 'pin', source, address });
  return [
    lens(line, `Rollout line ${entry.source.line}`, { to: 'rollout', ...entry.source }),
    // `$(name)` in a title is an icon.
    ...entry.files.map((file) => lens(line, file.name.replaceAll('$(', '\\$('), { to: 'file', ...file })),
    ...(entry.lineCount > 1 ? [pinning] : []),
  ];
}

function lens(line: number, title: string, link: Link): vscode.CodeLens {
  return new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, command: FOLLOW_LINK, arguments: [link] });
}
