import type { Command } from 'commander';

export const addSessionCommands: (program: Command) => void = () => undefined;
