import path from 'node:path';
import { PackedInError } from '../../support/errors';
import {
  findCopies,
  findInExtensions,
  firstFile,
  spellings,
  thisMachine,
  type AgentProgram,
  type Machine,
  type Search,
} from '../shared/program';

const SEARCH: Search = {
  name: 'Claude Code',
  command: 'claude',
  setting: 'claudePath',
  variable: 'PACKEDIN_CLAUDE',
  places: [findInstalled, findInExtension],
};

/** Finds Claude Code by the setting, then PACKEDIN_CLAUDE, then PATH, then where its installers and extension keep it. */
export async function locateClaude(setting?: string, machine: Machine = thisMachine()): Promise<AgentProgram> {
  const claude = await findClaude(setting, machine);
  if (claude) return claude;
  throw new PackedInError(
    "Claude Code was not found on PATH, in its installer's folder or in its editor extension.",
    'Install it with "npm install -g @anthropic-ai/claude-code", or name it in PACKEDIN_CLAUDE or the setting packedin.claudePath.',
  );
}

/** Undefined where it is not installed. It throws if the user named one that is not there. */
export async function findClaude(
  setting?: string,
  machine: Machine = thisMachine(),
): Promise<AgentProgram | undefined> {
  for await (const claude of findCopies(SEARCH, setting, machine)) return claude;
  return undefined;
}

/** An editor that was started from the desktop often lacks these folders on its PATH. */
function findInstalled(machine: Machine): Promise<string | undefined> {
  const folders = [path.join(machine.home, '.local', 'bin'), path.join(machine.home, '.claude', 'local')];
  if (machine.platform === 'darwin') folders.push('/opt/homebrew/bin', '/usr/local/bin');
  return firstFile(folders.flatMap((folder) => spellings(path.join(folder, 'claude'), machine)));
}

function findInExtension(machine: Machine): Promise<string | undefined> {
  const program = machine.platform === 'win32' ? 'claude.exe' : 'claude';
  return findInExtensions('anthropic.claude-code-', ['resources', 'native-binary', program], machine);
}
