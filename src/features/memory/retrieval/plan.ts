import { opening } from '../../../support/text';
import { anyWords } from '../../../support/word-lists';
import type { TaskKind } from '../kinds';
import { classifyTask } from '../task-kind';

export type Breadth = 'narrow' | 'medium' | 'broad';

/** The parts of a packet, in the order in which they stand. */
export const SOURCES = ['rules', 'decisions', 'failures', 'tasks', 'files', 'checks', 'library'] as const;

export type Source = (typeof SOURCES)[number];

/** Where to look for a task, and how far. */
export interface Plan {
  kind: TaskKind;
  breadth: Breadth;
  /** For each step through the graph, how many neighbours a node may add. Its length is the depth. */
  branching: number[];
  /** The most items from each source. Only the budget leaves a rule out. */
  limits: Record<Exclude<Source, 'rules'>, number>;
}

/** The most used files are one plain list, whatever the task. */
const FILES_LISTED = 15;

const BY_BREADTH: Record<Breadth, Pick<Plan, 'branching' | 'limits'>> = {
  narrow: {
    branching: [12],
    limits: { decisions: 6, failures: 3, tasks: 3, files: FILES_LISTED, checks: 6, library: 1 },
  },
  medium: {
    branching: [12, 4],
    limits: { decisions: 8, failures: 4, tasks: 4, files: FILES_LISTED, checks: 6, library: 2 },
  },
  broad: {
    branching: [16, 6, 2],
    limits: { decisions: 15, failures: 4, tasks: 6, files: FILES_LISTED, checks: 8, library: 3 },
  },
};

const BROAD_CUE = anyWords(
  'overview, audit, everywhere, everything, across, codebase',
  '(?:whole|entire) (?:repo|project|app)\\w*, all (?:the )?(?:files|modules|packages)',
);

const TELLING_LENGTH = 400;
const MOST_FILES_OF_A_NARROW_TASK = 2;

/** `namedFiles` is how many known files the task names. */
export function planPacket(task: string, namedFiles: number): Plan {
  const kind = classifyTask(task);
  const breadth = detectBreadth(task, kind, namedFiles);
  return { kind, breadth, ...BY_BREADTH[breadth] };
}

function detectBreadth(task: string, kind: TaskKind, namedFiles: number): Breadth {
  if (namedFiles > 0 && namedFiles <= MOST_FILES_OF_A_NARROW_TASK) return 'narrow';
  return kind === 'architecture' || BROAD_CUE.test(opening(task, TELLING_LENGTH)) ? 'broad' : 'medium';
}
