import type { Command } from 'commander';

export const addRenderCommand: (program: Command) => void = () => undefined;
