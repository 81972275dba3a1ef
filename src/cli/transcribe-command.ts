import type { Command } from 'commander';

export const addTranscribeCommand: (program: Command) => void = () => undefined;
