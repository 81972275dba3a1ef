// The two checks that a pack arrived, on its pages and on its briefing. Both are asked in one turn, because every turn
// sends the whole pack again.
import * as z from 'zod';
import type { Manifest } from '../../core/pack/manifest';
import type { Probe } from '../../core/pages/model';
import { PROMPT_TAG } from '../../agents/shared/tags';
import type { Check } from './model';

/** 11 of 16. A good reader misses one string in eight, and so fails this about once in a hundred times. */
const EXACT_SHARE = 11 / 16;

export const checkReplySchema = z.object({
  seals: z.array(z.object({ page: z.number(), words: z.string() })),
  strings: z.array(z.object({ label: z.string(), value: z.string() })),
  packId: z.string(),
  latestRequest: z.string(),
  card: z.string(),
});

export type CheckReply = z.infer<typeof checkReplySchema>;

export function checkPrompt(manifest: Manifest): string {
  return (
    `${PROMPT_TAG}This is a check that the handoff arrived. Use no tool and do no work on the task. ` +
    `Answer in JSON from what you can see above, with "" for whatever you cannot find.\n${checkQuestions(manifest)}`
  );
}

/** One line for each field of the reply. A restore asks the same. */
export function checkQuestions({ pages, cardCheck }: Manifest): string {
  const labels = pages.flatMap(({ probes, trial }) => [...probes, ...(trial?.probes ?? [])]).map(({ label }) => label);
  const pixels = [
    `- seals: for each of the ${pages.length} page images, its number and the three check words after that number in its top row.`,
    `- strings: the value of each of these labels, printed on the pages as ◆LABEL=VALUE: ${labels.join(', ')}.`,
  ];
  return [
    ...(pages.length ? pixels : ['- seals and strings: leave both lists empty.']),
    '- packId: the id of the pack.',
    "- latestRequest: the address of the user's latest request.",
    `- card: ${cardCheck.question}. Give the number alone, as it is written there.`,
  ].join('\n');
}

/** Marks a reply, or fails both checks for the reason that it is void. A pack with no pages has no check on them. */
export function markChecks(manifest: Manifest, reply: CheckReply | string): Check[] {
  const names: Check['name'][] = manifest.pages.length ? ['pixels', 'state'] : ['state'];
  const markers = { pixels: markPixels, state: markState };
  return names.map((name) => ({
    name,
    density: manifest.density,
    ...(typeof reply === 'string' ? { passed: false, detail: reply } : markers[name](manifest, reply)),
  }));
}

type Marks = Pick<Check, 'passed' | 'detail'>;

function markPixels({ pages }: Manifest, { seals, strings }: CheckReply): Marks {
  const sealOfPage = (index: number) => seals.find(({ page }) => page === index + 1)?.words ?? '';
  const recognised = pages.filter(({ seal }, index) => isRecognised(seal, sealOfPage(index))).length;
  const probes = pages.flatMap((page) => page.probes);
  const exact = countExact(probes, strings);
  return {
    passed: recognised === pages.length && exact >= probes.length * EXACT_SHARE,
    detail: `${recognised} of ${pages.length} pages recognised, ${exact} of ${probes.length} strings exact`,
  };
}

export function countExact(probes: Probe[], strings: CheckReply['strings']): number {
  const valueOf = (label: string) => strings.find((string) => string.label.replace('◆', '') === label)?.value.trim();
  return probes.filter(({ label, value }) => valueOf(label) === value).length;
}

/** A seal shows that the page was seen at all, so one of its words may be misread. */
function isRecognised(seal: string, reply: string): boolean {
  const words = seal.split(' ');
  const given = (reply.toLowerCase().match(/[a-z]+/g) ?? []).slice(0, words.length + 1);
  return words.filter((word) => given.includes(word)).length >= words.length - 1;
}

function markState({ id, latestRequestAddress, cardCheck }: Manifest, reply: CheckReply): Marks {
  const checks = {
    "the pack's id": isSameAnswer(reply.packId, id),
    'the latest request': !latestRequestAddress || isSameAnswer(reply.latestRequest, latestRequestAddress),
    'the totals': isSameAnswer(reply.card, cardCheck.answer),
  };
  const wrong = Object.entries(checks).flatMap(([what, right]) => (right ? [] : what));
  const detail = wrong.length ? `wrong about ${wrong.join(', ')}` : `right about ${Object.keys(checks).join(', ')}`;
  return { passed: wrong.length === 0, detail };
}

/** Quotation marks, an address's @ and the way that a number is written make no answer wrong. */
export function isSameAnswer(given: string, expected: string): boolean {
  const plain = (text: string) =>
    text
      .toLowerCase()
      .replace(/[\s"'`@,[\]]|\.$/g, '')
      .replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, '$1$2');
  return plain(given) === plain(expected);
}
