import type { Command } from 'commander';
import { JSON_FLAG } from './output';
import type { SetupOptions } from './setup-command';

export function addAgentCommands(program: Command): void {
  program
    .command('setup')
    .description("register PackedIn's MCP server and hooks with Codex")
    .option('--remove', 'undo the set-up')
    .option('--dry-run', 'show the change and do not make it')
    .option('-y, --yes', 'do not ask first')
    .option(...JSON_FLAG)
    .action(async (options: SetupOptions) => (await import('./setup-command')).runSetup(options));
}
