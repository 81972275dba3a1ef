// A pack as the results of `restore`. An agent cuts each tool's result, so a large pack takes several calls.
import fs from 'node:fs/promises';
import { agentOfLog } from '../../agents/shared/hooks/agent-of';
import { RESTORE_TAG } from '../../agents/shared/tags';
import type { Pack } from '../../core/pack/manifest';
import { splitByBytes } from '../../support/split-bytes';
import { checkQuestions } from '../handoff/check';

/** Codex counts four. The rest is for a part's heading, and for the escapes of 0.144, which sends text as JSON. */
const BYTES_PER_TOKEN = 3.4;
const SMALLEST_PART_BYTES = 1000;
const MOST_PARTS = 12;

/** One result of a restore's tools. */
export interface Delivery {
  text: string;
  pngs?: Buffer[];
}

/** What one result may hold. Without `partImages`, all images go with the first. */
export interface PartSize {
  partBytes: number;
  partImages?: number;
}

export function partBytesFor(toolOutputTokens: number): number {
  return Math.max(SMALLEST_PART_BYTES, Math.floor(toolOutputTokens * BYTES_PER_TOKEN));
}

/** About how many tokens of text fit in this many parts. */
export function mostTextTokens(partBytes: number, parts = MOST_PARTS): number {
  return Math.floor((parts * partBytes) / 4.5);
}

/** Above 1, the pack takes too many calls. */
export async function shareOfLimits(pack: Pack, size: PartSize): Promise<number> {
  return (await splitText(pack, size)).length / MOST_PARTS;
}

/** The text of each part. */
export async function describeParts(pack: Pack, size: PartSize): Promise<string[]> {
  const texts = await splitText(pack, size);
  return texts.map((text, index) => `${RESTORE_TAG}${heading(index + 1, texts.length)}\n\n${text}`);
}

export function imagesOfPart(pngs: Buffer[], part: number, { partImages = pngs.length }: PartSize): Buffer[] {
  return pngs.slice((part - 1) * partImages, part * partImages);
}

/** The check ends the last part, also where the images take more parts than the briefing does. */
async function splitText({ manifest, handoffPath }: Pack, { partBytes, partImages }: PartSize): Promise<string[]> {
  const { hooks } = await agentOfLog(manifest.sessionPath);
  const briefing = `${(await fs.readFile(handoffPath, 'utf8')).trimEnd()}\n\n`;
  const check =
    `## The check\nNow call confirm (${hooks.toolName('confirm')}) with these, from what restore returned and with no ` +
    `other tool. Give "" for whatever you cannot find. Then carry on with the task.\n${checkQuestions(manifest)}`;
  const texts = splitByBytes(briefing + check, partBytes);
  const least = partImages ? Math.ceil((manifest.pages.length + (manifest.images?.length ?? 0)) / partImages) : 1;
  if (texts.length >= least) return texts;
  const opening = splitByBytes(briefing, partBytes);
  return [...Array.from({ length: least - 1 }, (_, index) => opening[index] ?? ''), check];
}

function heading(part: number, parts: number): string {
  if (parts === 1) return 'Read this, then take the check at its end.';
  if (part > 1) return `Part ${part} of ${parts}.`;
  const rest = parts === 2 ? 'with part 2' : `once for each part from 2 to ${parts}, all at once`;
  return `Part 1 of ${parts}. Call restore ${rest}, then take the check at the end.`;
}
