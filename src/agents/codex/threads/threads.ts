import type { ThreadProgram, Threads } from '../../shared/threads/threads';
import { AppServer, RefusedError } from '../app-server/client';
import { archiveThread } from '../app-server/threads';
import { isStillShown, listDaemonThreads, stopThread } from '../daemon';
import { type CodexProgram, locateCodex, locateCodexFor } from '../locate';
import { resumeCommandFor } from '../resume-command';
import type { CodexSettings } from '../rollouts/settings';
import { leaveGoal } from './goal';

export const codexThreads: Threads = {
  company: 'OpenAI',
  instructionFiles: ['AGENTS.md', 'AGENTS.override.md'],
  isReadOnly: ({ settings }: { settings: CodexSettings }) =>
    Promise.resolve(settings.collaborationMode === 'plan' || settings.sandbox?.mode === 'read-only'),
  locate: async (setting, source) => programOf(await (source ? locateCodexFor(source, setting) : locateCodex(setting))),
  live: { list: listDaemonThreads, stop: stopThread, isStillShown },
};

function programOf(codex: CodexProgram): ThreadProgram {
  return {
    // A list of sessions needs none of it.
    start: async (options) => (await import('./driver')).CodexDriver.start(codex, options),
    resumeCommand: ({ meta, settings }) => resumeCommandFor(codex, meta.threadId, settings),
    archive: (threadIds) => archiveAll(codex, threadIds),
    leave: (threadId) => leaveGoal(codex, threadId),
  };
}

async function archiveAll(codex: CodexProgram, threadIds: string[]): Promise<string[]> {
  const archived: string[] = [];
  const server = await AppServer.start(codex);
  try {
    for (const threadId of threadIds) {
      await archiveThread(server, threadId);
      archived.push(threadId);
    }
  } catch (error) {
    // The Codex of a killed handoff may hold the thread a moment longer. The next run tries again.
    if (!(error instanceof RefusedError)) throw error;
  } finally {
    await server.close();
  }
  return archived;
}
