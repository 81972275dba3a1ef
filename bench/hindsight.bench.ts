// Runs ../shared/bench/hindsight.mjs for each agent and at each size, with the scorer's baselines.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../test/harness/cli';
import { SHARED } from '../test/harness/corpus';
import { scratchFolder } from '../test/harness/isolate';

const SCORER = path.join(SHARED, 'bench', 'hindsight.mjs');
/** The scorer reads Codex's sessions unless it is given a folder. */
const FOLDERS = { Codex: [], 'Claude Code': [path.join(SHARED, 'corpus-claude', 'sessions')] };
const FILLED = ['--share', '0.2'];
const TARGETS = {
  'Codex, balanced': 'price at most 8, latest 96, edits 88, passages 47, talk 95',
  'Codex, 20% filled': 'edits 95.3, passages 67.5, lines 76.4, talk 97.6',
  'Claude Code, balanced': 'price at most 12, latest 96, edits 75',
  'Claude Code, 20% filled': 'edits 85, passages 70, talk 95',
};
const SCORES = ['price', 'tokens', 'latest', 'edits', 'passages', 'lines', 'talk', 'exact', 'budgetUsed'];

export async function measure() {
  if (!fs.existsSync(SCORER)) {
    return [{ measure: 'Hindsight', result: 'not run: it needs the real sessions in ../shared', target: '' }];
  }
  return Object.entries(FOLDERS).flatMap(([agent, folder]) => {
    const row = (arm, scores) => ({
      measure: `Hindsight for ${agent}, ${arm}`,
      result: SCORES.map((key) => `${key} ${scores[key]}`).join(', '),
      target: TARGETS[`${agent}, ${arm}`] ?? '',
    });
    return [
      ...['lean', 'balanced', 'full'].map((size) => row(size, score(programAt(size), ...folder)[0])),
      row('20% filled', score(CLI, ...FILLED, ...folder)[0]),
      ...score(CLI, ...FILLED, '--baselines', ...folder).map((baseline) => row(baseline.arm, baseline)),
    ];
  });
}

/** The scorer can only pass a size as a number of tokens, which is filled and not a ceiling. */
function programAt(size) {
  const program = path.join(scratchFolder(), 'cli.cjs');
  fs.writeFileSync(program, `process.argv.push('--budget', '${size}'); require(${JSON.stringify(CLI)});`);
  return program;
}

function score(program, ...options) {
  const output = execFileSync(process.execPath, [SCORER, '--cli', program, ...options], { encoding: 'utf8' });
  return output.match(/^\{"arm".*$/gm).map((line) => JSON.parse(line));
}
