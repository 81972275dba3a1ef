// Finding: every distinct path and hash in the text of each public corpus session is a query on that session. A hit
// counts if its excerpt holds the string as a whole, and not as the start or the end of a longer word. Without
// ../shared, the sample session takes the corpus's place.
// Answering: model-labelled questions, each asked of a real session as it was at some point.
// Speed: wall time on the sample session, which fills about 80% of a window. Hooks run as whole processes.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { loadHistory } from '../src/agents/shared/history/open';
import { addressOrder } from '../src/core/history/address';
import { Archive } from '../src/core/recall/archive';
import { eventsInRange } from '../src/core/recall/range';
import { searchArchive } from '../src/core/recall/search';
import { recall } from '../src/features/recall/recall';
import { writeSampleSession } from '../src/features/sample/sample-session';
import { formatNumber } from '../src/support/text';
import { TextIndex } from '../src/support/text-index';
import { CLI } from '../test/harness/cli';
import { corpusRollouts, SHARED } from '../test/harness/corpus';
import { scratchFolder } from '../test/harness/isolate';
import { median } from './median';
import { HELD_OUT, TUNING } from './recall-questions';

const PATH = /(?<![\w./\\@-])(?:[\w.@-]*[/\\])+[\w.@-]*\w\.[A-Za-z]\w{0,5}(?![\w-])/g;
const HASH = /\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}\b/g;
const RUNS = 7;

export async function measure() {
  const sample = await writeSampleSession(scratchFolder('sample'));
  const [rollouts, material] = fs.existsSync(SHARED)
    ? [corpusRollouts('public'), 'the public corpus']
    : [[sample.path], 'the made-up sample session, as ../shared is not there'];
  const { asked, found, inFirstFive, times } = await scoreFinding(rollouts);
  const share = (count) => `${formatNumber(count)} of ${formatNumber(asked)} (${((100 * count) / asked).toFixed(2)}%)`;
  return [
    { measure: `Recall: paths and hashes found, in ${material}`, result: share(found), target: 'all' },
    { measure: 'Recall: of those, in the first 5 hits', result: share(inFirstFive), target: '99%' },
    ...(fs.existsSync(SHARED) ? [await answering('held-out', HELD_OUT), await answering('tuning', TUNING)] : []),
    { measure: 'Recall: a search in an open session, median', result: describeTimes(times), target: '' },
    {
      measure: 'Recall: `packedin recall` on the sample session, median',
      result: timeCommand(['recall', 'invoice total', '--session', sample.path]),
      target: '',
    },
  ];
}

export async function scoreFinding(rollouts) {
  const score = { asked: 0, found: 0, inFirstFive: 0, times: [] };
  for (const sessionPath of rollouts) {
    const { events } = await loadHistory(sessionPath);
    for (const wanted of new Set(events.flatMap(({ text }) => [text.match(PATH), text.match(HASH)].flat()))) {
      if (!wanted) continue;
      const whole = new RegExp(`(?<!\\w)${wanted.replace(/\W/g, '\\$&')}(?!\\w)`);
      const isAmong = async (limit) =>
        (await recall({ sessionPath }, wanted, limit)).some(({ text }) => whole.test(text));
      const start = performance.now();
      const early = await isAmong(5);
      score.times.push(performance.now() - start);
      score.asked++;
      if (early) score.inFirstFive++;
      if (early || (await isAmong(50))) score.found++;
    }
  }
  return score;
}

async function answering(name, questions) {
  const ranks = (await rankAnswers(questions)).map(({ rank }) => rank);
  const within = (most) => ranks.filter((rank) => rank <= most).length;
  const result = `first for ${within(1)} of ${ranks.length}, in the first 6 for ${within(6)}`;
  return { measure: `Recall: the answer to ${name} questions`, result, target: '' };
}

export async function rankAnswers(questions: typeof TUNING) {
  const ranked = [];
  for (const [file, asked] of Object.entries(questions)) {
    const { events, session } = await loadHistory(path.join(SHARED, file));
    const archive = new Archive([], await TextIndex.build([]), session.settings.cwd);
    for (const [query, upTo, answers] of asked) {
      await archive.update(events.filter(({ address }) => addressOrder(address) <= addressOrder(upTo)));
      const right = answers.split(' ').flatMap((range) => eventsInRange(events, range).map(({ address }) => address));
      const hits = searchArchive(archive, query, 6);
      ranked.push({ query, hits, rank: hits.findIndex(({ address }) => right.includes(address)) + 1 || Infinity });
    }
    archive.close();
  }
  return ranked;
}

function timeCommand(args) {
  const times = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, [CLI, ...args], { encoding: 'utf8' });
    if (status !== 0 || stderr) throw new Error(`packedin ${args[0]} failed: ${stderr}`);
    return performance.now() - start;
  });
  return describeTimes(times);
}

function describeTimes(times) {
  return `${formatNumber(median(times))} ms`;
}
