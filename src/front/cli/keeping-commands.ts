// The commands for what a session keeps beside its history: checkpoints, pins and packs.
import type { Command } from 'commander';
import type { CheckpointOptions, PacksOptions, PinOptions } from './keeping-actions';
import { YES_FLAG } from './interaction';
import { JSON_FLAG } from './output';
import { SESSION_ARGUMENT } from './pack-options';

const actions = () => import('./keeping-actions');

export function addKeepingCommands(program: Command): void {
  program
    .command('checkpoint')
    .description('save where the work stands, with the state of the work tree, for "verify" and later packs')
    .argument(...SESSION_ARGUMENT)
    .requiredOption('--reason <text>', 'why this is the moment for one')
    .requiredOption('--next <text>', 'the next step')
    .option('--done <text>', 'what is done')
    .option('--in-progress <text>', 'what is in progress')
    .option(...JSON_FLAG)
    .action(async (session: string | undefined, options: CheckpointOptions) =>
      (await actions()).runCheckpoint(session, options),
    );
  program
    .command('pin')
    .description('keep an event or a note whole in every later pack of a session, and list its pins')
    .argument('[address]', 'the event to pin, such as a412')
    .option('--note <text>', 'pin this note')
    .option('--remove <id>', 'remove this pin')
    .option('--session <session>', SESSION_ARGUMENT[1])
    .option(...JSON_FLAG)
    .action(async (address: string | undefined, options: PinOptions) => (await actions()).runPin(address, options));
  program
    .command('packs')
    .description("list a session's packs, newest first, or remove some")
    .argument(...SESSION_ARGUMENT)
    .option('--all', "list every session's packs")
    .option('--remove <pack...>', 'delete these packs, after saying what depends on them')
    .option(...YES_FLAG)
    .option(...JSON_FLAG)
    .action(async (session: string | undefined, options: PacksOptions) => (await actions()).runPacks(session, options));
}
