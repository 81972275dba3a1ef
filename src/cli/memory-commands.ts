import type { Command } from 'commander';

export const addMemoryCommands: (program: Command) => void = () => undefined;
