// A pack as the results of `restore`. Codex cuts the text of each tool output, so a long briefing takes several calls.
import fs from 'node:fs/promises';
import { splitByBytes } from '../../agents/codex/app-server/injected-items';
import { RESTORE_TAG } from '../../agents/shared/tags';
import type { Pack } from '../../core/pack/manifest';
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

export function partBytesFor(toolOutputTokens: number): number {
  return Math.max(SMALLEST_PART_BYTES, Math.floor(toolOutputTokens * BYTES_PER_TOKEN));
}

/** About how many tokens of text fit in this many parts. */
export function mostTextTokens(partBytes: number, parts = MOST_PARTS): number {
  return Math.floor((parts * partBytes) / 4.5);
}

/** Above 1, the pack takes too many calls. */
export async function shareOfLimits(pack: Pack, partBytes: number): Promise<number> {
  return (await splitText(pack, partBytes)).length / MOST_PARTS;
}

/** The text of each part. The pages go with the first. */
export async function describeParts(pack: Pack, partBytes: number): Promise<string[]> {
  const texts = await splitText(pack, partBytes);
  return texts.map((text, index) => `${RESTORE_TAG}${heading(index + 1, texts.length)}\n\n${text}`);
}

async function splitText(pack: Pack, partBytes: number): Promise<string[]> {
  const check =
    '## The check\nNow call confirm (mcp__packedin__confirm) with these, from what restore returned and with no other ' +
    `tool. Give "" for whatever you cannot find. Then carry on with the task.\n${checkQuestions(pack.manifest)}`;
  return splitByBytes(`${(await fs.readFile(pack.handoffPath, 'utf8')).trimEnd()}\n\n${check}`, partBytes);
}

function heading(part: number, parts: number): string {
  if (parts === 1) return 'Read this, then take the check at its end.';
  if (part > 1) return `Part ${part} of ${parts}.`;
  const rest = parts === 2 ? 'with part 2' : `once for each part from 2 to ${parts}, all at once`;
  return `Part 1 of ${parts}. Call restore ${rest}, then take the check at the end.`;
}
