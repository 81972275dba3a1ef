import type { AgentProgram } from '../../shared/program';
import { commandFor } from '../../shared/threads/resume-command';
import type { ThreadProgram, Threads } from '../../shared/threads/threads';
import { locateClaude } from '../locate';
import { carrySettings, readPermissionMode } from './settings';

export const claudeThreads: Threads = {
  company: 'Anthropic',
  instructionFiles: ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'],
  locate: async (setting) => programOf(await locateClaude(setting)),
  isReadOnly: async ({ meta }) => (await readPermissionMode(meta.path)) === 'plan',
};

function programOf(claude: AgentProgram): ThreadProgram {
  return {
    // A list of sessions needs none of it.
    start: async (options) => (await import('./driver')).ClaudeDriver.start(claude, options),
    async resumeCommand(thread) {
      const { cwd, permissionMode = 'default' } = await carrySettings(thread);
      return commandFor(
        'claude',
        claude,
        ['--resume', thread.meta.threadId, `--permission-mode=${permissionMode}`],
        cwd,
      );
    },
  };
}
