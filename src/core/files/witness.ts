import { changedPaths } from '../history/changes';
import type { Step } from '../history/steps';
import { endsFile, isTelling, type Fragment, type KnownFile } from './model';
import type { Witness } from './split-output';

const LINES_QUOTED = 4;

/** Tells reads apart by what the session has seen so far, by what it asks for at any time, and by the work tree. */
export function witnessOf(
  steps: Step[],
  files: Map<string, KnownFile>,
  onDisk: (path: string) => string[] | undefined,
): Witness {
  const furthest = new Map<string, number>();
  for (const { path, from = 0 } of steps.flatMap(({ reads }) => reads))
    furthest.set(path, Math.max(from, furthest.get(path) ?? 0));
  const changed = new Set(steps.flatMap(changedPaths));
  const known = (path: string) => files.get(path)?.fragments.filter(({ isExact }) => isExact) ?? [];
  const textsOf = ({ lines }: Fragment, from: number, to?: number) => lines.slice(from, to).map(({ text }) => text);
  const lastOf = ({ start = 0, lines }: Fragment) => start + lines.length - 1;
  const telling = (lines: string[] | undefined) => (lines?.some(isTelling) ? lines : undefined);
  return {
    reaches(path, line) {
      const fragments = known(path);
      const last = fragments.find(endsFile);
      if (last) return lastOf(last) >= line;
      return Math.max(onDisk(path)?.length ?? furthest.get(path) ?? 0, ...fragments.map(lastOf)) >= line;
    },
    linesAt(path, line) {
      const fragment = known(path).find((one) => (one.start ?? Infinity) <= line && lastOf(one) >= line + LINES_QUOTED);
      const index = line - (fragment?.start ?? 1);
      const end = index + LINES_QUOTED;
      return telling(fragment ? textsOf(fragment, index, end) : onDisk(path)?.slice(index, end));
    },
    printedNow({ path, from, to }) {
      // A file that the session changes may have been longer when it was read.
      const lines = changed.has(path) ? undefined : onDisk(path)?.slice(from - 1, to);
      return lines?.some((line) => line.trim() !== '') ? lines : undefined;
    },
    lastLines(path) {
      const last = known(path).find(endsFile);
      return telling(last ? textsOf(last, -LINES_QUOTED) : onDisk(path)?.slice(-LINES_QUOTED));
    },
  };
}
