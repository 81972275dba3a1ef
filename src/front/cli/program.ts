import { Command } from 'commander';
import { description, version } from '../../../package.json';
import { describeError } from '../../support/errors';
import { addAgentCommands } from './agent-commands';
import { addDoctorCommand } from './doctor-command';
import { addHandoffCommands } from './handoff-commands';
import { addKeepingCommands } from './keeping-commands';
import { addLibraryCommands } from './library-commands';
import { addMemoryCommands } from './memory-commands';
import { printNotice } from './output';
import { addPackCommand } from './pack-command';
import { addRenderCommand } from './render-command';
import { addSessionCommands } from './session-commands';
import { addTranscribeCommand } from './transcribe-command';

// Each command imports its work when it runs, so that `status` and `hook` start quickly.
const COMMAND_GROUPS = [
  addSessionCommands,
  addPackCommand,
  addHandoffCommands,
  addKeepingCommands,
  addRenderCommand,
  addAgentCommands,
  addMemoryCommands,
  addLibraryCommands,
  addTranscribeCommand,
  addDoctorCommand,
];

export function createProgram(): Command {
  const program = new Command('packedin')
    .description(description)
    .version(version)
    .showHelpAfterError('Add --help to see how to call it.')
    .hook('preSubcommand', (_, command) => passOnUpdate(command.name()))
    .exitOverride();
  for (const addCommands of COMMAND_GROUPS) addCommands(program);
  return program;
}

/** The first command after an update brings it to the connected agents, as the extension does when it starts. */
async function passOnUpdate(command: string): Promise<void> {
  // An agent waits for the first two, and `setup` changes nothing before the user agrees.
  if (['hook', 'mcp', 'setup'].includes(command)) return;
  const { earlierReleaseIsInstalled } = await import('../../agents/shared/setup/launcher');
  // Doctor reports a store that cannot be read.
  if (!(await earlierReleaseIsInstalled().catch(() => false))) return;
  const { refreshConnections } = await import('../../agents/shared/setup/connections');
  await refreshConnections().catch((error: unknown) => {
    printNotice(`The connected agents still run the earlier release. ${describeError(error)}`);
  });
}
