import { setUpProjects } from '../../../agents/shared/setup/projects';
import { listHandoffs } from '../../../features/handoff/records';
import type { RecordKind } from '../../../features/memory/kinds';
import { catchUp } from '../../../features/memory/learning/learn';
import { buildPacket, explainPacket } from '../../../features/memory/packet';
import type { Project } from '../../../features/memory/project';
import { addUserRecord, confirmRecords, editRecord, retireRecords } from '../../../features/memory/remember';
import { forgetRecords } from '../../../features/memory/store';
import { listRecords, viewGraph } from '../../../features/memory/views';
import { buildReport } from '../../../features/report/report';
import { viewReport } from '../../../features/report/sections';
import { serveTasks, type TaskContext } from '../../../support/worker-server';

interface RecordInput {
  project: Project;
  id: string;
}

interface RecordsInput {
  project: Project;
  ids: string[];
}

const tasks = {
  catchUp: (cwd: string) => catchUp(cwd),
  setUpProjects: (folder: string) => setUpProjects(folder, { unattended: true }),
  add: ({ cwd, ...record }: { cwd: string; kind: RecordKind; text: string }) => addUserRecord(cwd, record),
  edit: ({ project, id, ...change }: RecordInput & { text?: string; always?: boolean }) =>
    editRecord(project, id, change),
  confirm: ({ project, ids }: RecordsInput) => confirmRecords(project, ids),
  retire: ({ project, ids }: RecordsInput) => retireRecords(project, ids),
  forget: ({ project, ids }: RecordsInput) => forgetRecords(project, ids),

  list: listRecords,
  graph: viewGraph,

  async explainPacket(request: { task: string; cwd: string }) {
    const packet = await buildPacket(request);
    return [packet.text || 'Memory has no notes for this task.', explainPacket(packet), ...packet.problems].join(
      '\n\n',
    );
  },

  async report(request: { cwd?: string; days?: number }, { signal, report }: TaskContext) {
    const onProgress = (done: number, total: number) => report(`Reading thread ${done + 1} of ${total}…`);
    return viewReport(await buildReport({ ...request, handoffs: await listHandoffs(), signal, onProgress }));
  },
};

export type MemoryTasks = typeof tasks;

serveTasks(tasks);
