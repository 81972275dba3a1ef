import type { Command } from 'commander';

export const addHandoffCommands: (program: Command) => void = () => undefined;
