import fs from 'node:fs/promises';
import { describeError, PackedInError } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import type { AgentProgram } from '../../shared/program';
import { checkChange, readConfigFile, writeChanges, type FileChange } from '../../shared/setup/config-file';
import { describeSetup, type Connector, type SetupOutcome, type SetupPlan } from '../../shared/setup/connector';
import { recordHome, someHomeIsConnected } from '../../shared/setup/homes';
import { installLauncher, laterReleaseIsInstalled, removeRuntime } from '../../shared/setup/launcher';
import { findClaude, locateClaude } from '../locate';
import { claudePath } from '../logs/files';
import { checkSignIn, checkVersion, loadFault, runCommand } from './commands';
import { examineConnection, readConnection } from './inspect';
import { marketplacePath, NAME, planPluginFiles, PLUGIN_ID } from './plugin';
import { listPaths, planSettings, readDeclared, readListed } from './settings';

const RESTART_NOTICE = 'Sessions that are running need a restart. `claude --continue` takes up the latest one again.';
const INSTALL = ['plugin', 'install', PLUGIN_ID, '--scope', 'user'];
const UNINSTALL = ['plugin', 'uninstall', PLUGIN_ID, '--scope', 'user'];
const REMOVE_MARKETPLACE = ['plugin', 'marketplace', 'remove', NAME];

export const claudeConnector: Connector = {
  find: findClaude,
  checkVersion,
  checkSignIn,
  plan: ({ remove, program }) => (remove ? planToDisconnect(program) : planToConnect(program)),
  read: readConnection,
  examine: examineConnection,
  usesLauncher,
  async refresh() {
    if (await pathExists(marketplacePath())) await writeChanges(await planPluginFiles());
  },
};

interface Steps {
  /** The plugin's own files, which are written first. */
  files: FileChange[];
  commands: string[][];
  settings: FileChange;
}

async function planToConnect(program: string | undefined): Promise<SetupPlan> {
  const claude = await locateClaude(program);
  const { status, summary, remedy = '' } = await checkVersion(claude);
  if (status === 'problem') throw new PackedInError(summary, remedy);
  const [settings, { isInstalled, marketplaceFolder }] = [await planSettings({ remove: false }), await readListed()];
  const isOurs = marketplaceFolder === marketplacePath();
  const commands = [
    ...(marketplaceFolder !== undefined && !isOurs ? [REMOVE_MARKETPLACE] : []),
    ...(isOurs ? [] : [['plugin', 'marketplace', 'add', marketplacePath()]]),
    ...(isOurs && isInstalled ? [] : [INSTALL]),
  ];
  // The files of a later release go with its copy of PackedIn.
  const isLater = await laterReleaseIsInstalled();
  const steps = {
    files: (await planPluginFiles()).filter(({ before }) => !isLater || before === ''),
    commands,
    settings,
  };
  return { ...describeSteps(steps, false), apply: () => connect(claude, steps) };
}

/** Whoever has uninstalled Claude Code can still take the entries out of its settings. */
async function planToDisconnect(program: string | undefined): Promise<SetupPlan> {
  const claude = await findClaude(program).catch(() => undefined);
  const [settings, { isInstalled, marketplaceFolder }] = [await planSettings({ remove: true }), await readListed()];
  const commands = [...(isInstalled ? [UNINSTALL] : []), ...(marketplaceFolder ? [REMOVE_MARKETPLACE] : [])];
  const steps = { files: [], commands: claude ? commands : [], settings };
  const notes =
    claude || commands.length === 0
      ? []
      : [
          `Claude Code was not found, so its own lists still name the plugin. \`claude ${REMOVE_MARKETPLACE.join(' ')}\` clears them.`,
        ];
  return {
    ...describeSteps(steps, true),
    async apply({ keepRuntime = false } = {}) {
      await takeSteps(claude, steps);
      await fs.rm(claudePath('plugins', 'cache', NAME), { recursive: true, force: true });
      const isUsed = await usesLauncher();
      if (!isUsed) await fs.rm(marketplacePath(), { recursive: true, force: true });
      const remains = await removeRuntime({ isNeeded: keepRuntime || isUsed });
      const { state, summary } = await readConnection();
      return { state, summary, notes: [...notes, ...remains] };
    },
  };
}

function describeSteps({ files, commands, settings }: Steps, remove: boolean): Omit<SetupPlan, 'apply'> {
  const changes = [settings, ...files].filter(({ before, after }) => before !== after);
  const lines = commands.map((args) => `claude ${args.join(' ')}`);
  return { text: describeSetup('Claude Code', remove, changes, lines), changes, commands: lines };
}

async function connect(claude: AgentProgram, steps: Steps): Promise<SetupOutcome> {
  const wasWorking = (await readConnection()).state === 'connected';
  await takeSteps(claude, steps, async () => {
    const fault = wasWorking && steps.files.length === 0 ? undefined : await loadFault(claude);
    if (fault)
      throw new PackedInError(`Claude Code would not load the plugin: ${fault}.`, 'Type /plugin in it to see more.');
    await installLauncher();
    await recordHome('claude', claudePath(), { isNew: !wasWorking });
  });
  return { remedy: wasWorking ? undefined : RESTART_NOTICE, ...(await readConnection()), notes: [] };
}

/** Takes all of the steps or none. The files are put back directly, since the program may be what fails. */
async function takeSteps(claude: AgentProgram | undefined, steps: Steps, finish?: () => Promise<void>): Promise<void> {
  const { files, commands, settings } = steps;
  if (commands.length > 0 || settings.before !== settings.after) await checkChange(settings);
  const lists = await Promise.all(listPaths().map(async (path) => ({ path, before: await readConfigFile(path) })));
  const folders = [marketplacePath(), claudePath('plugins', 'cache', NAME)];
  const existed = await Promise.all(folders.map(pathExists));
  try {
    await writeChanges(files);
    if (claude) for (const args of commands) await runCommand(claude, args);
    // Its commands reorder and reformat the settings, and leave empty entries. The user agreed to this text.
    await putText(settings.path, settings.after);
    await finish?.();
  } catch (cause) {
    for (const { path, before } of [settings, ...lists, ...files]) await putText(path, before);
    for (const folder of folders.filter((_, index) => !existed[index]))
      await fs.rm(folder, { recursive: true, force: true });
    throw new PackedInError(describeError(cause), 'The change was undone.', { cause });
  }
}

async function putText(path: string, after: string): Promise<void> {
  const before = await readConfigFile(path);
  if (before !== after) await writeChanges([{ path, before, after }]);
}

function usesLauncher(): Promise<boolean> {
  return someHomeIsConnected(
    'claude',
    [],
    async (home) => (await readDeclared(home)).marketplaceFolder === marketplacePath(),
  );
}
