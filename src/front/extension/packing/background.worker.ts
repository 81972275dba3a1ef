// All the heavy work but the handoff, which has a worker of its own so that a draft never delays it.
import { examine, type Examination } from '../../../features/doctor/examine';
import { type PreviewOptions, previewPack } from '../../../features/handoff/preview';
import { neededPackIds } from '../../../features/storage/needed';
import { prunePacks } from '../../../features/storage/prune';
import { writeShownSample } from '../../../features/sample/sample-session';
import { openHistory } from '../../../agents/shared/history/open';
import { reportOnTurns } from '../../../features/watch/advice';
import { serveTasks, type TaskContext } from '../../../support/worker-server';

const tasks = {
  pack: (options: PreviewOptions, { signal }: TaskContext) => previewPack(options, signal),
  prune: (mostBytes: number) => prunePacks(mostBytes),
  isNeeded: async (packId: string) => (await neededPackIds()).has(packId),
  reportOnTurns: async (sessionPath: string) => reportOnTurns(await openHistory(sessionPath).session()),
  writeSample: (folder: string) => writeShownSample(folder),
  examine: (examination: Examination, { signal }: TaskContext) => examine(examination, signal),
};

export type BackgroundTasks = typeof tasks;

serveTasks(tasks);
