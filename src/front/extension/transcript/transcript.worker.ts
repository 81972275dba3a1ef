import { serveTasks } from '../../../support/worker-server';
import { locateEvent, readPart } from '../../../features/transcript/parts';
import { warnOfPins } from '../../../features/transcript/pin-room';
import { pin, readPins, unpin } from '../../../features/transcript/pin-tasks';
import { showRawLine } from '../../../features/transcript/raw-line';

const tasks = { locateEvent, readPart, showRawLine, pin, readPins, unpin, warnOfPins };

export type TranscriptTasks = typeof tasks;

serveTasks(tasks);
