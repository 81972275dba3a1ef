import { markdownTable } from '../src/features/calibration/describe';
import { formatNumber } from '../src/support/text';
import { type ArmResult, NATIVE } from './live-arms';

/** Student's t at 97.5%, for 1 to 10 degrees of freedom. The last also serves for more, which errs on the wide side. */
const T_VALUES = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

/** Each arm's means over the seeds. Questions on one session are not independent, so a seed is one observation. */
export function summarize(results: ArmResult[]) {
  const runsOf = (arm) => results.filter((result) => result.arm === arm);
  return [...new Set(results.map(({ arm }) => arm))].map((arm) => {
    const runs = runsOf(arm);
    const marks = runs.flatMap((run) => run.marks ?? []);
    const kinds = [...new Set(marks.flatMap(({ right }) => Object.keys(right)))].sort();
    return {
      arm,
      score: estimate(runs.map(scoreOf), 100),
      ...(runs[0].size && { size: runs[0].size, overNative: compare(runs, runsOf(NATIVE)) }),
      contextTokens: estimate(runs.map((run) => run.contextTokens)),
      spentTokens: estimate(runs.map((run) => run.spentTokens)),
      spentIsEstimate: runs.some((run) => run.spentIsEstimate),
      invented: total(marks.map(({ invented }) => invented)),
      voidReplies: runs.length - marks.length,
      byKind: Object.fromEntries(kinds.map((kind) => [kind, total(marks.flatMap(({ right }) => right[kind] ?? []))])),
    };
  });
}

/** Both arms of a seed get the same questions, so the difference is taken seed by seed. It may be below zero. */
function compare(runs: ArmResult[], native: ArmResult[]) {
  const gain = (figure) =>
    estimate(
      runs.map((run, seed) => figure(run) - figure(native[seed])),
      Infinity,
      -Infinity,
    );
  return { score: gain(scoreOf), contextTokens: gain((run) => run.contextTokens) };
}

function scoreOf({ marks }: ArmResult): number {
  return 100 * (marks?.accuracy ?? 0);
}

export function describeSummary(arms: ReturnType<typeof summarize>): string {
  const range = ({ mean, interval }) =>
    `${formatNumber(mean)}${interval ? ` (${interval.map(formatNumber).join(' to ')})` : ''}`;
  const outOf = ({ count, of } = { count: 0, of: 0 }) => `${count} of ${of}`;
  const kinds = [...new Set(arms.flatMap(({ byKind }) => Object.keys(byKind)))];
  const overall = arms.map(({ arm, score, contextTokens, spentTokens, spentIsEstimate, invented, voidReplies }) => [
    arm,
    range(score),
    range(contextTokens),
    `${range(spentTokens)}${spentIsEstimate ? ', estimated' : ''}`,
    outOf(invented),
    String(voidReplies),
  ]);
  return [
    markdownTable(['Arm', 'Score, %', 'Context used', 'Tokens spent', 'Invented', 'Void replies'], overall),
    markdownTable(
      ['Restore', 'Points over native', 'Tokens more in each request'],
      arms.flatMap(({ size, overNative }) =>
        size ? [[String(size), range(overNative.score), range(overNative.contextTokens)]] : [],
      ),
    ),
    'Means over the seeds, with 95% intervals. Tokens are as the provider reported them.',
    markdownTable(
      ['Arm', ...kinds],
      arms.map(({ arm, byKind }) => [arm, ...kinds.map((kind) => outOf(byKind[kind]))]),
    ),
  ].join('\n\n');
}

export function estimate(values: number[], ceiling = Infinity, floor = 0) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const degrees = values.length - 1;
  if (degrees === 0) return { mean, interval: null };
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / degrees;
  const margin = T_VALUES[Math.min(degrees, T_VALUES.length) - 1] * Math.sqrt(variance / values.length);
  return { mean, interval: [Math.max(floor, mean - margin), Math.min(ceiling, mean + margin)] };
}

function total(tallies) {
  return tallies.reduce((sum, { count, of }) => ({ count: sum.count + count, of: sum.of + of }), { count: 0, of: 0 });
}
