import type { Command } from 'commander';

export const addLibraryCommands: (program: Command) => void = () => undefined;
