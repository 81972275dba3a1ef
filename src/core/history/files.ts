import { changedPaths, wasDenied } from './changes';
import type { FilePatch, FileRead } from './events';
import type { Step } from './steps';

/** What the agent did with one file. */
export interface WorkingFile {
  path: string;
  reads: { step: Step; range: FileRead }[];
  /** `patch` is absent for an edit made by the shell. */
  edits: { step: Step; patch?: FilePatch }[];
  /** The position among the events of its latest use. */
  lastUse: number;
}

/** The files that were read or changed, the most recently used first. */
export function deriveFiles(steps: Step[]): WorkingFile[] {
  const files = new Map<string, WorkingFile>();
  const use = (path: string, step: Step) => {
    const file = files.get(path) ?? { path, reads: [], edits: [], lastUse: 0 };
    files.set(path, file);
    file.lastUse = step.position;
    return file;
  };
  for (const step of steps) {
    for (const range of step.reads) if (wasShown(range, step)) use(range.path, step).reads.push({ step, range });
    for (const path of new Set(changedPaths(step))) {
      const patches = step.patches.filter((patch) => patch.path === path || patch.movedTo === path);
      use(path, step).edits.push(...(patches.length > 0 ? patches.map((patch) => ({ step, patch })) : [{ step }]));
    }
  }
  return [...files.values()].sort((one, other) => other.lastUse - one.lastUse);
}

function wasShown({ path }: FileRead, step: Step): boolean {
  const { status, stopped, isSingle } = step;
  return status !== 'unanswered' && !stopped && !(status === 'failed' && isSingle) && !wasDenied(path, step);
}
