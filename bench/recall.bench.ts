// Finding: every distinct path and hash in the text of each public corpus session is a query on that session. A hit
// counts if its excerpt holds the string as a whole, and not as the start or the end of a longer word. Without
// ../shared, the sample session takes the corpus's place.
// Speed: wall time on the sample session, which fills about 80% of a window. Hooks run as whole processes.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { loadHistory } from '../src/agents/shared/history/open';
import { recall } from '../src/features/recall/recall';
import { writeSampleSession } from '../src/features/sample/sample-session';
import { formatNumber } from '../src/support/text';
import { CLI } from '../test/harness/cli';
import { corpusRollouts, SHARED } from '../test/harness/corpus';
import { scratchFolder } from '../test/harness/isolate';
import { median } from './median';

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
