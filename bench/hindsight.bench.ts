// Runs ../shared/bench/hindsight.mjs at each preset: PackedIn with pages and as text, and the scorer's baselines.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../test/harness/cli';
import { SHARED } from '../test/harness/corpus';

const SCORER = path.join(SHARED, 'bench', 'hindsight.mjs');
const PRESETS = [
  { name: 'lean', share: '0.08', target: '' },
  { name: 'balanced', share: '0.2', target: 'passages 72, edits 92, talk 95, lines 78, ' },
  { name: 'full', share: '0.4', target: '' },
];
const BASELINES = {
  codexCompaction: "Codex's own compaction",
  newestText: 'newest first, as text',
  newestTextWithoutRepeats: 'newest first without repeats, as text',
  newestOnPages: 'newest first without repeats, on pages',
  wholeHistory: 'the whole history, with no budget',
};

export async function measure() {
  if (!fs.existsSync(SCORER)) {
    return [{ measure: 'Hindsight', result: 'not run: it needs the real sessions in ../shared', target: '' }];
  }
  return PRESETS.flatMap(({ name, share, target }) => {
    const row = (arm, { passages, edits, talk, lines, exact, budgetUsed }, goal = '') => ({
      measure: `Hindsight at \`${name}\`: ${arm}`,
      result: `passages ${passages}, edits ${edits}, talk ${talk}, lines ${lines}, exact ${exact}, budget used ${budgetUsed}`,
      target: goal,
    });
    return [
      row('PackedIn', score(share)[0], `${target}budget used at most 105`),
      row('PackedIn as text', score(share, '--density', 'text')[0]),
      ...score(share, '--baselines').map((baseline) => row(BASELINES[baseline.arm], baseline)),
    ];
  });
}

function score(share, ...options) {
  const output = execFileSync(process.execPath, [SCORER, '--cli', CLI, '--share', share, ...options], {
    encoding: 'utf8',
  });
  return output.match(/^\{"arm".*$/gm).map((line) => JSON.parse(line));
}
