import { type Command, Option } from 'commander';
import { AGENT_IDS } from '../../core/history/model';
import type { CalibrateOptions } from './calibrate-action';
import type { ContinueOptions } from './continue-action';
import { YES_FLAG } from './interaction';
import { JSON_FLAG } from './output';
import { addPackOptions, SESSION_ARGUMENT } from './pack-options';

export function addHandoffCommands(program: Command): void {
  addPackOptions(program.command('continue'))
    .description('move a session to a new, verified thread and open it')
    .argument(...SESSION_ARGUMENT)
    .addOption(new Option('--to <agent>', "the agent to continue in, if not the session's own").choices(AGENT_IDS))
    .option('--dry-run', 'show what would be sent, carried and spent, and call no model')
    .option('--no-launch', 'print the command that opens the new thread, and do not run it')
    .option('--no-summary', 'do not ask the agent for its own summary')
    .option(...YES_FLAG)
    .option(...JSON_FLAG)
    .action(async (session: string | undefined, options: ContinueOptions) => {
      await (await import('./continue-action')).runContinue(session, options);
    });

  program
    .command('calibrate')
    .description('test how well your model reads pages, and keep the densest setting that passes')
    .argument(...SESSION_ARGUMENT)
    .option('--model <model>', "test this model instead of the session's")
    .option(...YES_FLAG)
    .option(...JSON_FLAG)
    .action(async (session: string | undefined, options: CalibrateOptions) => {
      await (await import('./calibrate-action')).runCalibrate(session, options);
    });
}
