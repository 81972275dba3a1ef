import { Option, type Command } from 'commander';
import { AGENTS, DEFAULT_AGENT } from '../../agents/list';
import { JSON_FLAG } from './output';
import type { RecallOptions } from './recall-command';
import type { SetupOptions } from './setup-command';
import type { VerifyOptions } from './verify-command';
import { wholeNumber } from './whole-number';

export function addAgentCommands(program: Command): void {
  addLookUps(program);
  addConnection(program);
}

function addLookUps(program: Command): void {
  program
    .command('recall')
    .description("search a session's whole history, or print a file or the text at an address")
    .argument('[query]', 'any text, a path, an address such as a412, or a range such as a412-a440')
    .option('--path <path>', 'print this file as the session knows it now, or some lines: src/a.ts:120-180')
    .option('--pack <id>', 'search this pack')
    .option('--session <session>', "search this log or thread id (default: the current folder's newest)")
    .option('--limit <hits>', 'the most hits to list', wholeNumber, 10)
    .option(...JSON_FLAG)
    // A query may look like a flag, such as --force. A stray flag beside a query is still one argument too many.
    .allowUnknownOption()
    .action(async (query: string | undefined, options: RecallOptions) =>
      (await import('./recall-command')).runRecall(query, options),
    );
  program
    .command('verify')
    .description("compare the repository with a session's latest checkpoint")
    .argument('[session]', "a log or a thread id (default: the current folder's newest)")
    .option('--exit-code', 'exit with 1 if anything differs')
    .option(...JSON_FLAG)
    .action(async (session: string | undefined, options: VerifyOptions) =>
      (await import('./verify-command')).runVerify(session, options),
    );
}

function addConnection(program: Command): void {
  program
    .command('setup')
    .description("register PackedIn's MCP server and hooks with an agent")
    .addOption(
      new Option('--agent <agent>', `the agent to connect or disconnect (default: ${DEFAULT_AGENT.id})`)
        .choices(AGENTS.map(({ id }) => id))
        .conflicts('projects'),
    )
    .option(
      '--projects <folder>',
      'instead, add a note on PackedIn to the AGENTS.md and CLAUDE.md of each repository in a folder',
    )
    .addOption(
      new Option(
        '--restore <size>',
        'how much the agent gets back after a compaction (default: as it is, at first balanced)',
      )
        .choices(['off', 'lean', 'balanced', 'full'])
        .conflicts(['remove', 'projects']),
    )
    .option('--remove', 'undo the set-up')
    .option('--dry-run', 'show the change and do not make it')
    .option('-y, --yes', 'do not ask first')
    .option(...JSON_FLAG)
    .action(async (options: SetupOptions) => (await import('./setup-command')).runSetup(options));
  program
    .command('mcp')
    .description(
      'serve restore, recall, checkpoints, memory and the library over standard input and output (run by the agent)',
    )
    .addOption(new Option('--agent <agent>').hideHelp())
    .action(async () => (await import('../mcp/server')).serveMcp());
  program
    .command('hook')
    .description('answer one hook event from standard input (run by the agent)')
    // An agent takes exit code 2 for an order to block, so not even a wrong call may fail.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async () => (await import('../hook/run')).runHook());
}
