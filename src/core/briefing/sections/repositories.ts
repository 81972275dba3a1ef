// How each repository stands. What is not on disk is told from the session's commands, with the address that showed it.
import { counted, oneLine } from '../../../support/text';
import { bringsOtherCode, changedPaths, wentThrough } from '../../history/changes';
import { isCheck } from '../../history/failures';
import type { WorkingFile } from '../../history/files';
import { ran, type Step } from '../../history/steps';
import { foldersOf } from '../../work-tree/folders';
import type { Facts, Part } from '../part';
import { describeEnd } from './describe-step';
import { cancelOut } from '../../history/patches';

const MOST_REPOSITORIES = 4;
const MOST_FILES = 5;
const LONGEST_NAME = 100;
const ASKS_SHORT_BRANCH = /^git (?:.* )?status.* (?:-\w*b|--branch)/;
const BRANCH_SIGNS = [
  { command: /^git (?:.* )?status/, sign: /^On branch (\S+)$/gm },
  // A heading in a file that the same command prints has this form too, so it must come first or name its upstream.
  { command: ASKS_SHORT_BRANCH, sign: /^## (?:No commits yet on )?(\S+)(?=\n|$)/g },
  { command: ASKS_SHORT_BRANCH, sign: /^## (\S+?)\.\.\.\S/gm },
  { command: /^git (?:.* )?(?:switch|checkout)/, sign: /^(?:Switched to (?:\w+ ){0,3}branch|Already on) '(.+)'/gm },
  { command: /^git (?:.* )?commit/, sign: /^\[(?!detached )(\S+) (?:\(root-commit\) )?[\da-f]{7,}\] /gm },
  { command: /^git (?:.* )?rebase/, sign: /^Successfully rebased and updated refs\/heads\/(\S+)\.$/gm },
];
const ASKS_BRANCH = /^git (?:branch --show-current|rev-parse --abbrev-ref HEAD)$/;
const LEAVES_BRANCH = /^(?:git (?:switch|checkout(?!.* (?:--|--ours|--theirs)(?: |$)))|gh pr checkout)\b/;
const SETTLES_CHANGES = /^git (?:.* )?(?:commit|stash|reset|restore|checkout|clean)\b/;
const SHORT_STATUS = /^(?:[MADRU][ MADRU]| [MADR]|\?\?) (\S.*)$/gm;
const CLEAN_STATUS = /^(?:## .*)?\s*$|^nothing to commit|\nnothing to commit/;
const NAMED_PULL_REQUEST = /^(?![^]*\b(?:pr|mr) create\b)[^]*\b(?:pr|mr) view (?:\d|https:)/;
const ASKS_CI = /^gh (?:pr checks|run (?:view|watch|list)|pr view.*statusCheckRollup)\b/;
const PULL_REQUEST_TOOL = /(create|update)_(?:pull|merge)_request$/;
const PULL_REQUEST = /https:\/\/[\w.-]+\/(?:[\w.-]+\/){2,5}(?:pull|merge_requests)\/\d+/g;

export const REPOSITORIES: Part = {
  id: 'repositories',
  title: 'Where it stands: repositories',
  origin: 'observed',
  write(sheet, facts) {
    const lines = [...stepsByRoot(facts)].flatMap(([root, steps]) => {
      const onDisk = facts.tree.repositories.find((repository) => repository.root === root);
      if (!onDisk && !steps.some((step) => ran(step, /^(?:git|gh|glab) /))) return [];
      const state = onDisk
        ? [
            onDisk.branch ? `branch ${oneLine(onDisk.branch, LONGEST_NAME)}` : 'no branch',
            `${onDisk.dirtyFiles.length > 0 ? counted(onDisk.dirtyFiles.length, 'file') : 'nothing'} uncommitted`,
          ]
        : [describeBranch(steps), describeUncommitted(steps, root, facts)];
      const said = [...state, describePullRequest(steps, onDisk?.branch), ...describeChecks(steps)].filter(Boolean);
      return said.length > 0 ? `- ${oneLine(root, 300)}: ${said.join('; ')}` : [];
    });
    sheet.list('', lines, { most: MOST_REPOSITORIES });
  },
};

/** The steps that ran in each work tree or changed it. Those that were edited come first. */
function stepsByRoot({ steps, folders, cwd }: Facts): Map<string, Step[]> {
  const byRoot = new Map<string, Step[]>(folders.roots.map((root) => [root, []]));
  for (const step of steps) {
    // A repository that is made and used in one breath is a throwaway.
    if (ran(step, /^git init\b/) && step.parts.some(({ entered }) => entered.length > 0)) continue;
    const named = step.parts.flatMap(({ words = [] }) =>
      words[0] === 'git' && words[1] === '-C' ? (words[2] ?? []) : [],
    );
    const ranIn = named.length > 0 ? named : foldersOf(step, cwd).slice(step.parts.length > 0 ? 1 : 0);
    const places = step.patches.length > 0 ? changedPaths(step) : ranIn;
    const [root, other] = new Set(places.map((place) => folders.rootOf(place)));
    // The output of a command that went through several cannot be told apart.
    if (!root || (other && step.patches.length === 0)) continue;
    for (const one of other ? [root, other] : [root]) byRoot.set(one, [...(byRoot.get(one) ?? []), step]);
  }
  return byRoot;
}

function describeBranch(steps: Step[]): string | undefined {
  const branch = findBranch(steps);
  return branch && `branch ${oneLine(branch.name, LONGEST_NAME)} (${branch.address})`;
}

function findBranch(steps: Step[]): { name: string; address: string } | undefined {
  for (const step of steps.toReversed()) {
    const { output = '', address } = step;
    const signs = BRANCH_SIGNS.flatMap(({ command, sign }) => (ran(step, command) ? [...output.matchAll(sign)] : []));
    const told = step.isSingle && step.status === 'ok' && ran(step, ASKS_BRANCH) ? output.trim() : undefined;
    const branch = told || signs.sort((one, other) => one.index - other.index).at(-1)?.[1];
    if (branch && branch !== 'HEAD') return { name: branch, address };
    if (wentThrough(step) && ran(step, LEAVES_BRANCH)) return undefined;
  }
  return undefined;
}

/** What the last `git status` listed, unless a commit or the like followed, and what was edited since either. */
function describeUncommitted(steps: Step[], root: string, { folders, files }: Facts): string | undefined {
  const isStatus = (step: Step) => wentThrough(step) && ran(step, /^git (?:-C \S+ )?status(?: -\S+)*$/);
  const index = steps.findLastIndex((step) => isStatus(step) || (wentThrough(step) && ran(step, SETTLES_CHANGES)));
  const last = steps[index];
  const gone = files.filter((file) => wasMadeAndDeleted(file, steps)).map(({ path }) => path);
  const isGone = (name: string) => gone.some((path) => folders.show(path, root) === name);
  const shown = last && !ran(last, SETTLES_CHANGES) ? listedByStatus(last) : undefined;
  const listed = shown?.filter((name) => !isGone(name));
  const isScratch = (path: string) => {
    const edits = files.find((file) => file.path === path)?.edits ?? [];
    return gone.includes(path) || cancelOut(edits.filter(({ step }) => step.position > (last?.position ?? -1)));
  };
  const edited = steps
    .slice(index + 1)
    .flatMap(changedPaths)
    .filter((path) => !isScratch(path));
  const own = edited.filter((path) => folders.rootOf(path) === root).map((path) => folders.show(path, root));
  const names = [...new Set([...own.reverse(), ...(listed ?? [])])].map((name) => oneLine(name, LONGEST_NAME));
  if (names.length === 0 && last && shown?.length === 0) return `nothing uncommitted at ${last.address}`;
  if (names.length === 0)
    return last?.parts.some(({ commits }) => commits) ? `no edit since the commit at ${last.address}` : undefined;
  const rest = names.length > MOST_FILES ? ` and ${names.length - MOST_FILES} more` : '';
  // A commit may have left some out, and without a status nothing is known of other people's changes.
  const what = listed?.length
    ? `uncommitted when last seen${own.some((name) => !listed.includes(name)) ? ', or edited since' : ''}`
    : `edited${last ? ` since ${last.address}` : ' and not committed'}`;
  return `${what}: ${names.slice(0, MOST_FILES).join(', ')}${rest}`;
}

/** Once committed, its deletion is a change like any other. */
function wasMadeAndDeleted({ edits: [first, ...later] }: WorkingFile, steps: Step[]): boolean {
  const last = later.at(-1);
  if (first?.patch?.kind !== 'add' || first.patch.overwrites || last?.patch?.kind !== 'delete') return false;
  const isBetween = ({ position }: Step) => position > first.step.position && position < last.step.position;
  return !steps.some((step) => isBetween(step) && step.parts.some(({ commits }) => commits));
}

/** Undefined where the output does not tell, as when other commands printed into it. */
function listedByStatus({ output, isSingle, status }: Step): string[] | undefined {
  if (output === undefined) return undefined;
  const long = output.matchAll(/^\t(?:[a-z ]+: +)?(\S.*)$/gm);
  const names = [...(/^On branch /.test(output) && isSingle ? long : output.matchAll(SHORT_STATUS))];
  return names.length > 0 || (isSingle && status === 'ok' && CLEAN_STATUS.test(output))
    ? names.map(([, name = '']) => name)
    : undefined;
}

/** The last that the agent opened, or else looked at, unless that was on another branch. */
function describePullRequest(steps: Step[], now = findBranch(steps)?.name): string | undefined {
  // One that was asked for by its number may be any branch's.
  const isOwn = ({ text, output = '' }: Step) => !NAMED_PULL_REQUEST.test(text) || (now && output.includes(now));
  const seen = steps.flatMap((step) => (wentThrough(step) && isOwn(step) ? (pullRequestOf(step) ?? []) : []));
  const found = seen.findLast(({ isOpened }) => isOpened) ?? seen.at(-1);
  if (!found?.name) return undefined;
  const end = steps.indexOf(found.step) + 1;
  const then = findBranch(steps.slice(0, end))?.name;
  const hasLeft = steps.slice(end).some((step) => wentThrough(step) && ran(step, LEAVES_BRANCH));
  if (then && now ? then !== now : hasLeft) return undefined;
  const merge = steps.slice(end).findLast((step) => wentThrough(step) && ran(step, /^(?:gh pr|glab mr) merge\b/));
  const fate = merge ? `, with a merge asked for at ${merge.address}` : '';
  return `pull request${found.isOpened ? ' opened' : ''}: ${found.name} (${found.step.address})${fate}`;
}

/** An answer that links to several is about none for sure, and then has no `name`. */
function pullRequestOf(step: Step): { step: Step; name: string | undefined; isOpened: boolean } | undefined {
  const tool = step.action.type === 'tool' ? PULL_REQUEST_TOOL.exec(step.action.name)?.[1] : undefined;
  if (!tool && !ran(step, /^(?:gh pr|glab mr) (?:create|view|edit)\b/)) return undefined;
  const number = /\b(?:pr|mr) (?:view|edit) (\d+)/.exec(step.text)?.[1];
  const links = [...new Set(step.output?.match(PULL_REQUEST))].filter((link) => !number || link.endsWith(`/${number}`));
  const name = links.length === 1 ? links[0] : number && `#${number}`;
  const isOpened = tool === 'create' || ran(step, /^(?:gh pr|glab mr) create\b/);
  return name || isOpened ? { step, name, isOpened } : undefined;
}

function describeChecks(steps: Step[]): string[] {
  const check = steps.slice(Math.max(0, steps.findLastIndex(bringsOtherCode))).findLast(isCheck);
  const start = steps.findLastIndex((step) => ran(step, LEAVES_BRANCH) || pullRequestOf(step)?.isOpened);
  const remote = steps.slice(Math.max(0, start)).findLast((step) => ran(step, ASKS_CI) && step.printedAt);
  const command = check?.action.type === 'command' ? check.action.command : '';
  return [
    ...(check
      ? [`last test or build \`${oneLine(command, LONGEST_NAME)}\` (${check.address}): ${describeEnd(check)}`]
      : []),
    ...(remote ? [`CI last seen at ${remote.printedAt}`] : []),
  ];
}
