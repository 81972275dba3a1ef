import { readHints } from '../../../features/voice/transcription/hints';
import { transcribeFile, type TranscriptionJob } from '../../../features/voice/transcription/transcribe';
import { useEditorProxy } from '../../../support/proxy';
import { serveTasks, type TaskContext } from '../../../support/worker-server';

const tasks = {
  useEditorProxy,
  readHints,
  transcribe: (job: Pick<TranscriptionJob, 'file' | 'settings' | 'hints'>, context: TaskContext) =>
    transcribeFile({ ...job, ...context }),
};

export type VoiceTasks = typeof tasks;

serveTasks(tasks);
