// Runs ../shared/bench/hindsight.mjs for each agent, at the default size and filled, with the scorer's baselines.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../test/harness/cli';
import { SHARED } from '../test/harness/corpus';

const SCORER = path.join(SHARED, 'bench', 'hindsight.mjs');
const CLAUDE_SESSIONS = path.join(SHARED, 'corpus-claude', 'sessions');
/** With no share, the product chooses the size. A share is a number of tokens, and so is filled. */
const FILLED = ['--share', '0.2'];
const CASES = [
  {
    name: 'Codex, the default size',
    options: [],
    target: 'price at most 8, latest 96, edits 88, passages 47, talk 95',
  },
  { name: 'Codex, 20% filled', options: FILLED, target: 'edits 95.3, passages 67.5, lines 76.4, talk 97.6' },
  {
    name: 'Claude Code, the default size',
    options: [CLAUDE_SESSIONS],
    target: 'price at most 12, latest 96, edits 75',
  },
  { name: 'Claude Code, 20% filled', options: [...FILLED, CLAUDE_SESSIONS], target: 'edits 85, passages 70, talk 95' },
];
const SCORES = ['price', 'tokens', 'latest', 'edits', 'passages', 'lines', 'talk', 'exact', 'budgetUsed'];
const BASELINES = {
  ownCompaction: "the agent's own compaction",
  newestText: 'newest first, as text',
  newestTextWithoutRepeats: 'newest first without repeats, as text',
  newestOnPages: 'newest first without repeats, on pages',
  wholeHistory: 'the whole history, with no budget',
};

export async function measure() {
  if (!fs.existsSync(SCORER)) {
    return [{ measure: 'Hindsight', result: 'not run: it needs the real sessions in ../shared', target: '' }];
  }
  return CASES.flatMap(({ name, options, target }) => {
    const row = (arm, scores, goal = '') => ({
      measure: `Hindsight for ${name}: ${arm}`,
      result: SCORES.map((key) => `${key} ${scores[key]}`).join(', '),
      target: goal,
    });
    const baselines = options.includes('--share') ? score(...options, '--baselines') : [];
    return [
      row('PackedIn', score(...options)[0], target),
      row('PackedIn as text', score(...options, '--density', 'text')[0]),
      ...baselines.map((baseline) => row(BASELINES[baseline.arm], baseline)),
    ];
  });
}

function score(...options) {
  const output = execFileSync(process.execPath, [SCORER, '--cli', CLI, ...options], {
    encoding: 'utf8',
  });
  return output.match(/^\{"arm".*$/gm).map((line) => JSON.parse(line));
}
