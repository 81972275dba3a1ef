import { serveTasks } from '../host/worker-server';
import { locateEvent, readPart } from './parts';
import { pin, readPins, unpin } from './pin-tasks';
import { showRawLine } from './raw-line';

const tasks = { locateEvent, readPart, showRawLine, pin, readPins, unpin };

export type TranscriptTasks = typeof tasks;

serveTasks(tasks);
