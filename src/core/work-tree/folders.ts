// Where a session worked. That is often not where it started: agents make a second work tree for a branch.
import { isInside, pathRulesFor, relativeInside } from '../../support/paths';
import type { WorkingFile } from '../history/files';
import { pathResolver, type Step } from '../history/steps';

/** What git keeps for itself is no part of a work tree. */
const IN_GIT_FOLDER = /(?:^|[\\/])\.git[\\/]/;

/** The folders in which a session changed something, and how to name a path for a reader who stands in the latest. */
export class Folders {
  /** The most recently changed first. Where nothing was changed, it is the session's own. */
  readonly roots: string[];
  private readonly known: string[];

  /** `repositories` are the tops of the work trees that are on disk. Others are told from where commands ran. */
  constructor(
    private readonly work: { cwd: string | undefined; steps: Step[]; files: WorkingFile[] },
    private readonly repositories: string[],
  ) {
    const { cwd, steps } = work;
    const visited = new Set(steps.flatMap((step) => foldersOf(step, cwd)));
    const apart = [...visited].filter((folder) => !cwd || !(isInside(folder, cwd) || isInside(cwd, folder)));
    this.known = [...(cwd ? [cwd] : []), ...apart.sort((one, other) => one.length - other.length)];
    const changed = this.edited.flatMap(({ path }) => this.rootOf(path) ?? []);
    this.roots = [...new Set(changed.length > 0 || !cwd ? changed : [this.rootOf(cwd) ?? cwd])];
  }

  /** The edited files, the latest first, without output that a command saved outside the session's work trees. */
  get edited(): WorkingFile[] {
    const { cwd, files } = this.work;
    const isKept = ({ path, edits }: WorkingFile) =>
      edits.some(({ patch }) => patch) ||
      [cwd ?? '', ...this.repositories].some((root) => root && isInside(root, absolutePath(path, cwd)));
    const lastEdit = ({ edits }: WorkingFile) => edits.at(-1)?.step.position ?? 0;
    return files
      .filter((file) => file.edits.length > 0 && !IN_GIT_FOLDER.test(file.path) && isKept(file))
      .sort((one, other) => lastEdit(other) - lastEdit(one));
  }

  rootOf(path: string): string | undefined {
    const holds = (root: string) => isInside(root, absolutePath(path, this.work.cwd));
    return this.repositories.filter(holds).sort((one, other) => other.length - one.length)[0] ?? this.known.find(holds);
  }

  /** A path from `root` if it is inside it, and otherwise whole. */
  show(path: string, root = this.roots[0]): string {
    const whole = absolutePath(path, this.work.cwd);
    const relative = root === undefined ? undefined : relativeInside(root, whole);
    return relative === '' ? '.' : (relative ?? whole);
  }
}

/** A path as steps name it, made whole. */
export function absolutePath(path: string, cwd: string | undefined): string {
  const rules = pathRulesFor(cwd ?? path);
  return !cwd || rules.isAbsolute(path) || path.startsWith('~') ? path : rules.join(cwd, path);
}

/** The folder in which a step started, and those that it entered. */
export function foldersOf({ action, parts }: Step, cwd: string | undefined): string[] {
  const resolve = pathResolver(cwd, action);
  return [[], ...parts.map(({ entered }) => entered)].map((entered) => absolutePath(resolve(...entered), cwd));
}
