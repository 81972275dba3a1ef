import type { Command } from 'commander';
import { JSON_FLAG, type JsonOption } from './output';
import { SESSION_ARGUMENT } from './pack-options';

export function addSessionCommands(program: Command): void {
  program
    .command('sessions')
    .description("list this folder's sessions, newest first")
    .option('--all', 'list every folder, with subagents and archived threads')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption & { all?: boolean }) =>
      (await import('./sessions-action')).runSessions(options),
    );
  program
    .command('status')
    .description("show how full a session's context is")
    .argument(...SESSION_ARGUMENT)
    .option('--watch', 'print a line at every change, until Ctrl+C (with --json, one value a line)')
    .option(...JSON_FLAG)
    .action(async (session: string | undefined, options: JsonOption & { watch?: boolean }) =>
      (await import('./status-action')).runStatus(session, options),
    );
}
