import { Option, type Command } from 'commander';
import { DEFAULT_BUDGET, parseBudget, type Budget } from '../../core/pack/budget';
import { DENSITIES, type Density } from '../../core/pages/model';

export const SESSION_ARGUMENT = [
  '[session]',
  "a thread's id, the start of one, or a log's path (default: this folder's newest that was not handed off)",
] as const;

export interface PackFlags {
  budget: Budget;
  density?: Density;
}

/** The options that `pack` and `continue` share. */
export function addPackOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--budget <size>', 'lean, balanced, full, or a number of tokens')
        .argParser(parseBudget)
        .default(DEFAULT_BUDGET),
    )
    .addOption(new Option('--density <density>', 'how the history is drawn').choices(DENSITIES));
}
