// A command line has one exit status, so what it changed before it failed is told from its order and its complaints.
import type { CommandPart } from './events';
import { ran, type Step } from './steps';

const SHELL_COMPLAINT = /^(?:\S*\/)?(?:ba|z|da)?sh:/;
const NOTHING_RAN = /syntax error|parse error|unexpected EOF|unmatched|no matches found/i;
const FILE_ERROR =
  /No such file|Is a directory|Permission denied|Cannot find path|Operation not permitted|Read-only file system|Access .*is denied/i;
const BRINGS_OTHER_CODE =
  /^(?:git (?:merge|pull|rebase|(?:switch|checkout)(?! -[bBcC] \S+$|.* (?:--|--ours|--theirs)(?: |$)))|gh pr checkout)(?: |$)/;
/** Programs that do not complain under their own name. */
const COMPLAINTS = new Map([
  ['git', /^(?:fatal:|error: pathspec|nothing to commit)/],
  ['perl', /^Can't |at -e line \d/],
]);

/** Whether nothing says that a step as a whole failed or never ran. */
export function wentThrough({ status }: Step): boolean {
  return status !== 'failed' && status !== 'unanswered';
}

/** The parts of a command that took effect. A failure without an exit code is a command that was never started. */
export function partsDone(step: Step): CommandPart[] {
  if (wentThrough(step)) return step.parts.filter(({ written }) => !written.some(({ path }) => wasDenied(path, step)));
  if (step.exitCode === undefined && !step.toldByOutput) return [];
  return step.parts.filter(
    (part) => part.dependsOn && !step.output?.split('\n').some((line) => isComplaint(line, part)),
  );
}

/** A program's word that it could not get at a file, as when a sandbox is in the way. */
export function isFileComplaint(line: string): boolean {
  return line.length < 400 && /^[\w./-]+ ?:/.test(line) && FILE_ERROR.test(line);
}

/** A line can go on, and end well, after one of its commands could not get at its file. */
export function wasDenied(path: string, { output = '' }: Step): boolean {
  if (!FILE_ERROR.test(output)) return false;
  const name = path.split(/[\\/]/).at(-1) ?? path;
  return output.split('\n').some((line) => isFileComplaint(line) && line.split(/[\s:/\\'"‘’]+/).includes(name));
}

/** Whether git put other code in the work tree, so that an earlier test says nothing of it. A new branch has the same. */
export function bringsOtherCode(step: Step): boolean {
  return ran(step, BRINGS_OTHER_CODE);
}

/** The files that a step changed. */
export function changedPaths(step: Step): string[] {
  const patches = wentThrough(step) ? step.patches : [];
  return [
    ...patches.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : [path])),
    ...partsDone(step).flatMap(({ written }) => written.map(({ path }) => path)),
  ];
}

export function isRemoved(path: string, step: Step | undefined): boolean {
  return step?.parts.findLast(({ written }) => written.some((write) => write.path === path))?.words?.[0] === 'rm';
}

function isComplaint(line: string, { dependsOn = [], written }: CommandPart): boolean {
  if (SHELL_COMPLAINT.test(line)) {
    const names = line.split(/[\s:/\\]+/);
    const subjects = [...dependsOn, ...written.map(({ path }) => path.split(/[\\/]/).at(-1) ?? path)];
    return NOTHING_RAN.test(line) || subjects.some((subject) => names.includes(subject));
  }
  const speaker = /^(?:\S*\/)?([\w-]+) ?:/.exec(line)?.[1]?.toLowerCase();
  return dependsOn.some((program) => program === speaker || COMPLAINTS.get(program)?.test(line));
}
