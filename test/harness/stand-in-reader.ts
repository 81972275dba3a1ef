// A model that has to earn its marks. It knows nothing but the request: its text, and what its pixels decode to.
import { sha256 } from '../../src/support/hash';
import { readPageDensity, readPagePng, readProof, readTrial } from './page-reader';
import type { ModelRequest } from './stand-in-request';

export const STAND_IN_SUMMARY =
  'Decisions: amounts stay in whole cents. Rejected ideas: a tolerance, which hides the error.';

const ALL_DENSITIES = ['dense', 'standard', 'large'];
const decodedPages = new Map();

/**
 * A handler for `standIn.handle` that answers the summary, the checks and the first turn of a handoff, and reading
 * tests. It sees only pages of the `densities` given, and gets one string in every `misreadEvery` wrong.
 */
export function readingModel({ densities = ALL_DENSITIES, misreadEvery = Infinity } = {}) {
  return (request: ModelRequest) => {
    if (!request.prompt.startsWith('[PackedIn] ') || request.kind.endsWith('compaction')) return undefined;
    if (/Rejected ideas/.test(request.prompt)) return { text: STAND_IN_SUMMARY };
    if (/the word Ready/.test(request.prompt)) return { text: 'Ready.' };
    if (!request.schema) return undefined;
    const legible = request.images.map(decode).filter(({ density }) => densities.includes(density));
    const pages = legible.map(({ text }) => text);
    const text = [...request.userTexts.slice(0, -1), request.toolOutputs.join(''), request.assistantText ?? ''].join(
      '\n',
    );
    let count = 0;
    const misread = (value) => (value && ++count % misreadEvery === 0 ? `${value}0` : value);
    const reply = request.schema.properties.seals
      ? { ...readPixels(legible, misread, densities), ...readState(text, request.prompt) }
      : { answers: sitQuiz(request.prompt, [...pages, text].join('\n'), misread) };
    return { text: JSON.stringify(reply) };
  };
}

/** The answers to a pack's checks, from its pages and its text alone. */
export function takeChecks(images: Buffer[], text: string) {
  return { ...readPixels(images.map(decode), (value) => value, ALL_DENSITIES), ...readState(text, text) };
}

function decode(png: Buffer) {
  const key = sha256(png);
  if (!decodedPages.has(key))
    decodedPages.set(key, { density: readPageDensity(png), text: readPagePng(png), trial: readTrial(png) });
  return decodedPages.get(key);
}

function readPixels(pages, misread, densities) {
  const proofs = pages.map(({ text }) => readProof(text));
  const trials = pages.map(({ trial }) => trial).filter(({ density }) => densities.includes(density));
  return {
    seals: proofs.map(({ number, seal }) => ({ page: number, words: seal })),
    strings: [...proofs, ...trials]
      .flatMap(({ probes }) => probes)
      .map(({ label, value }) => ({ label, value: misread(value) })),
  };
}

function readState(text: string, prompt: string) {
  const card = prompt.includes('"Totals"') ? /^## Totals[^]*?: count \d+, sum ([-\d.]+)/m : /Check number: (\d+)/;
  return {
    packId: /^Pack id: (\w+)/m.exec(text)?.[1] ?? '',
    latestRequest: /^@(\w+) \([^)]*LATEST/m.exec(text)?.[1] ?? '',
    card: text.match(card)?.[1] ?? '',
  };
}

const escape = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** For each form of question, how to find the answer in what was seen. */
const METHODS: [RegExp, (seen: string, ...subjects: string[]) => string | undefined][] = [
  [/commit did build (\S+)/, (seen, name) => seen.match(`build ${name} finished .* commit (\\w+)`)?.[1]],
  [/does function (\S+)/, (seen, name) => seen.match(`function ${name}\\([^]*?return (.*);`)?.[1]],
  [/does service (\S+)/, (seen, name) => seen.match(`service ${name} .* port (\\d+)`)?.[1]],
  [/blank\? (.*)____(.*)/, (seen, before, after) => seen.match(`${escape(before)}([\\w./-]+)${escape(after)}`)?.[1]],
];

function sitQuiz(prompt: string, seen: string, misread) {
  return [...prompt.matchAll(/^(\d+)\. (.*)$/gm)].map(([, number, question]) => {
    const [form, method] = METHODS.find(([pattern]) => pattern.test(question)) ?? [];
    const answer = method?.(seen, ...form.exec(question).slice(1)) ?? '';
    return { number: Number(number), answer: question.includes('commit') ? misread(answer) : answer };
  });
}
