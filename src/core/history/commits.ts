// Which commits stand. Git does not say which ones a reset or a rebase took away, so none from before one is vouched for.
import { wordList } from '../../support/word-lists';
import type { CommandPart } from './events';
import type { Step } from './steps';
import { isTestRun, LOG_VIEWERS } from './test-runs';

/** As git confirms a commit: `[main 1fb6bdc] Subject`. */
const CONFIRMATION = /^\[(.+?) (?:\(root-commit\) )?([\da-f]{7,40})\] (.+)$/gm;
/** With the line that follows it, by which it is known in the output of a script or an alias. */
const FULL_CONFIRMATION = new RegExp(`${CONFIRMATION.source}(?=\\n (?:\\d+ files? changed|Date:|Author:))`, 'gm');
const OPTIONS_WITH_VALUE = wordList('-C, -c');
const NO_COMMIT = /^(?:nothing (?:added )?to commit|no changes added to commit|Aborting commit|fatal: )/m;
const RESET_MODES = wordList('--soft, --mixed, --hard, --keep, --merge');
/** Without a mode, what follows `git reset` may as well be a file. */
const REVISION = /[~^@]|_HEAD$|^[\da-f]{7,40}$|^(?:origin|upstream)\/|^(?:main|master)$/;

export interface Commit {
  step: Step;
  part: CommandPart;
  /** Absent where the output does not confirm the commit. */
  confirmed?: { branch: string; hash: string; subject: string };
  /** The first later step that rewrote history. After it, the commit may be gone or have another hash. */
  rewrittenBy?: Step;
}

/** The latest first, without those that were amended. */
export function deriveCommits(steps: Step[]): Commit[] {
  const commits: Commit[] = [];
  for (const step of steps) {
    for (const commit of commits) if (showsAnotherHash(step, commit)) commit.rewrittenBy ??= step;
    const confirmations = confirmationsIn(step);
    const lastToCommit = step.parts.findLast((part) => part.commits) ?? step.parts.findLast(({ runs }) => runs);
    for (const part of step.parts) {
      if (rewritesHistory(part)) for (const commit of commits) commit.rewrittenBy ??= step;
      if (!part.commits && part !== lastToCommit) continue;
      // A loop confirms several commits from one part.
      const made = confirmations.splice(0, part === lastToCommit ? Infinity : 1);
      const isQuiet = made.length === 0 && mayHaveCommitted(part, step);
      if (part.words?.includes('--amend') && (made[0] || isQuiet)) amend(commits, step, made[0]?.branch);
      commits.push(...made.map((confirmed) => ({ step, part, confirmed })));
      if (isQuiet && commits.at(-1)?.step !== step) commits.push({ step, part });
    }
  }
  return commits.reverse();
}

/** The user may rewrite history too, which only a later `git log` shows. */
function showsAnotherHash({ parts, output = '' }: Step, { confirmed }: Commit): boolean {
  if (!confirmed || !parts.some(({ words = [] }) => words[0] === 'git' && words.includes('log'))) return false;
  const isListed = (line: string) => /^[\da-f]{7,40} /.test(line) && line.endsWith(` ${confirmed.subject}`);
  return !output.includes(confirmed.hash.slice(0, 7)) && output.split('\n').some(isListed);
}

/** Git confirms a commit unless it is told not to. Without that, a success that may be another program's shows nothing. */
function mayHaveCommitted({ commits, exit, words = [] }: CommandPart, { status, output = '' }: Step): boolean {
  const isSilenced = words.some((word) => /^(?:--quiet|-[a-z]*q[a-z]*)$/.test(word));
  return commits && status === 'ok' && (exit !== undefined || isSilenced) && !NO_COMMIT.test(output);
}

function confirmationsIn(step: Step): NonNullable<Commit['confirmed']>[] {
  const { parts, purpose, output = '' } = step;
  const isNamed = parts.some(({ commits }) => commits);
  // Tests commit to repositories of their own, and a log that is read tells of other times.
  const mayCommit = () =>
    purpose === 'other' &&
    parts.every((part) => part.purpose !== 'read' && part.purpose !== 'search') &&
    !showsOtherLog(step) &&
    !isTestRun(step);
  if (!isNamed && !mayCommit()) return [];
  return [...output.matchAll(isNamed ? CONFIRMATION : FULL_CONFIRMATION)].map(
    ([, branch = '', hash = '', subject = '']) => {
      return { branch, hash, subject };
    },
  );
}

function showsOtherLog({ parts }: Step): boolean {
  return parts.some(
    ({ words: [program = ''] = [] }) => program !== 'git' && [...LOG_VIEWERS, 'ssh', 'docker'].includes(program),
  );
}

/** The commit that is amended is the last of its branch. Where git names no branch, the last of all is in doubt. */
function amend(commits: Commit[], step: Step, branch: string | undefined): void {
  const index = commits.findLastIndex(({ confirmed }) => !branch || !confirmed || confirmed.branch === branch);
  const last = commits[index];
  if (!last || last.rewrittenBy) return;
  if (branch) commits.splice(index, 1);
  else last.rewrittenBy = step;
}

function rewritesHistory({ words = [] }: CommandPart): boolean {
  if (words[0] !== 'git') return false;
  const isSubcommand = (word: string, index: number) =>
    index > 0 && !word.startsWith('-') && !OPTIONS_WITH_VALUE.includes(words[index - 1] ?? '');
  const [subcommand, ...rest] = words.slice(words.findIndex(isSubcommand));
  if (subcommand === 'pull') return rest.includes('--rebase') || rest.includes('-r');
  if (subcommand !== 'reset') return subcommand === 'rebase';
  const [target, ...files] = rest.filter((word) => !word.startsWith('-'));
  if (!target || target === 'HEAD' || files.length > 0 || rest.includes('--')) return false;
  return REVISION.test(target) || rest.some((word) => RESET_MODES.includes(word));
}
