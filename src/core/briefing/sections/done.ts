// What the session has changed: its commits, and each work tree that it touched.
import { isInside } from '../../../support/paths';
import { oneLine } from '../../../support/text';
import { isRemoved, partsDone } from '../../history/changes';
import { deriveCommits, type Commit } from '../../history/commits';
import type { CommandPart } from '../../history/events';
import type { WorkingFile } from '../../history/files';
import { pathResolver, type Step } from '../../history/steps';
import { absolutePath } from '../../work-tree/folders';
import { freshnessOf } from '../../work-tree/freshness';
import type { Repository } from '../../work-tree/repositories';
import type { Facts, Part } from '../part';
import { describeEnd, nameStep } from './describe-step';
import type { Sheet } from './fit';
import { cancelOut } from '../../history/patches';

const MOST_COMMITS = 8;
const MOST_FILES = 15;
const LONGEST_PATH = 300;

export const DONE: Part = {
  id: 'done',
  title: 'Done',
  origin: 'observed',
  write(sheet, facts) {
    const { folders, events } = facts;
    const undone = new Set(events.flatMap((event) => (event.kind === 'undone' ? event.files : [])));
    const undoneLines = [...undone].map((path) => `- ${oneLine(folders.show(path), LONGEST_PATH)}`);
    sheet.list('Changed in turns that the user undid. The changes may still be on disk:', undoneLines, { share: 0.3 });
    writeStale(sheet, facts);
    writeCommits(sheet, facts);
    const places = folders.edited.some(({ path }) => !folders.rootOf(path))
      ? [...folders.roots, undefined]
      : folders.roots;
    for (const [index, root] of places.entries())
      writeFolder(sheet, facts, root, index === places.length - 1 ? 1 : 0.6);
  },
};

/** A hash that may be gone is not given, since the reader would use it. */
function writeCommits(sheet: Sheet, facts: Facts): void {
  const commits = deriveCommits(withoutThrowaways(facts));
  const standing = commits
    .filter(({ rewrittenBy }) => !rewrittenBy)
    // Git does not confirm every commit, so a count of the rest could be wrong.
    .slice(0, MOST_COMMITS)
    .map((commit) => `- ${describeCommit(commit, facts)}`);
  sheet.list("The agent's own commits (`git log` may have others), latest first:", standing, { share: 0.5 });
  const doubtful = commits.flatMap(({ step, confirmed, rewrittenBy }) =>
    confirmed && rewrittenBy
      ? `- ${oneLine(confirmed.subject, 120)} (${step.address}, before ${rewrittenBy.address})`
      : [],
  );
  sheet.list('Committed before a reset, rebase or amend, so perhaps gone or changed. See `git log`:', doubtful, {
    share: 0.3,
    most: MOST_COMMITS / 2,
  });
}

function describeCommit({ step, part, confirmed }: Commit, facts: Facts): string {
  if (!confirmed && part.exit) return `made by ${nameStep(step, facts)}`;
  if (!confirmed) return `not confirmed by git: ${nameStep(step, facts)}: ${describeEnd(step)}`;
  const { folders, cwd } = facts;
  const folder = folderOf(step, part, cwd);
  const isElsewhere = cwd !== undefined && ![folders.roots[0], folders.rootOf(cwd)].includes(folders.rootOf(folder));
  const place = isElsewhere ? ` in ${oneLine(folder, LONGEST_PATH)}` : '';
  const source = part.commits ? step.address : `${step.address}, by a script that may have run in another repository`;
  return `${confirmed.hash} on ${oneLine(confirmed.branch, 80)}${place}: ${oneLine(confirmed.subject, 120)} (${source})`;
}

/** A repository that the agent starts outside the session's folder is for an experiment, and no part of the work. */
function withoutThrowaways({ steps, cwd, folders }: Facts): Step[] {
  const started = steps
    .flatMap((step) =>
      step.parts
        .filter(({ words = [] }) => words[0] === 'git' && words[1] === 'init')
        .map((part) => folderOf(step, part, cwd)),
    )
    .filter((folder) => cwd && !isInside(cwd, folder) && !isInside(folder, cwd) && !folders.roots.includes(folder));
  const isThrowaway = (step: Step) => started.some((folder) => isInside(folder, absolutePath(step.folder, cwd)));
  return steps.filter((step) => !isThrowaway(step));
}

function folderOf({ action }: Step, { entered }: CommandPart, cwd: string | undefined): string {
  return absolutePath(pathResolver(cwd, action)(...entered), cwd);
}

/** The agent must not trust its memory of these. */
function writeStale(sheet: Sheet, { files, tree, folders }: Facts): void {
  const lines = files.flatMap((file) => {
    const freshness = freshnessOf(file, tree);
    const isGone = freshness === 'missing' && file.edits.length === 0 && folders.rootOf(file.path);
    if (freshness !== 'changed' && !isGone) return [];
    return `- ${oneLine(folders.show(file.path), LONGEST_PATH)}${isGone ? ' (not there)' : ''}`;
  });
  sheet.list('On disk, these differ from what the agent last read or patched:', lines, {
    share: 0.3,
    most: MOST_FILES,
  });
}

/** Without a root, it lists the files that lie in no folder of the session's. */
function writeFolder(sheet: Sheet, facts: Facts, root: string | undefined, share: number): void {
  const { folders, tree, steps } = facts;
  const repository = tree.repositories.find((candidate) => candidate.root === root);
  if (repository) writeRepository(sheet, repository, share / 2);
  const lines = folders.edited
    .filter((file) => folders.rootOf(file.path) === root && isLasting(file, steps))
    .map(
      (file) =>
        `- ${oneLine(root ? folders.show(file.path, root) : folders.show(file.path), LONGEST_PATH)} (${describeEdit(file, facts)})`,
    );
  const place = root ? `in ${oneLine(root, LONGEST_PATH)}` : 'elsewhere';
  sheet.list(`Files edited ${place}, latest first:`, lines, { share, most: MOST_FILES });
}

function writeRepository(sheet: Sheet, { root, branch, head, dirtyFiles, diffstat }: Repository, share: number): void {
  const position = `${branch ? `branch ${oneLine(branch, 100)}` : 'no branch'}, ${head ? `HEAD ${head.slice(0, 12)}` : 'no commit yet'}`;
  const clean = dirtyFiles.length === 0 ? ', nothing uncommitted' : '';
  sheet.add(`Work tree ${oneLine(root, LONGEST_PATH)} when packed: ${position}${clean}.`);
  const lines = dirtyFiles.map(({ path, status }) => {
    const change = status === '??' ? 'untracked' : status.includes('D') ? 'deleted' : (diffstat.get(path) ?? 'changed');
    return `- ${oneLine(path, LONGEST_PATH)} ${change}`;
  });
  sheet.list('Uncommitted there, by anyone:', lines, { share, most: MOST_FILES });
}

function describeEdit({ path, edits }: WorkingFile, { folders }: Facts): string {
  const { patch, step } = edits.at(-1) ?? {};
  if (!patch) return `${isRemoved(path, step) ? 'removed' : 'by a command'} ${step?.address}`;
  if (patch.movedTo && patch.movedTo !== path)
    return `moved to ${oneLine(folders.show(patch.movedTo), LONGEST_PATH)} ${step?.address}`;
  return `${patch.kind === 'delete' ? 'deleted ' : ''}${step?.address}`;
}

/** A scratch file that is gone again, or an edit that was taken back or that git threw away, is no part of what is done. */
function isLasting({ path, edits }: WorkingFile, steps: Step[]): boolean {
  const [first, last] = [edits[0], edits.at(-1)];
  if (!first || !last) return false;
  if (first.patch?.kind === 'add' && !first.patch.overwrites)
    return last.patch?.kind !== 'delete' && !isRemoved(path, last.step);
  const between = steps.slice(steps.indexOf(first.step), steps.indexOf(last.step)).flatMap(partsDone);
  if (cancelOut(edits) && !between.some(({ commits }) => commits)) return false;
  const covers = (place: string) => ['*', '.', path].includes(place) || path.startsWith(`${place.replace(/\/$/, '')}/`);
  const next = steps
    .slice(steps.indexOf(last.step) + 1)
    .flatMap(partsDone)
    .find(({ commits, restored }) => commits || restored.some(covers));
  return next?.commits ?? true;
}
