import readline from 'node:readline/promises';
import { describeProjectChanges, setUpProjects } from '../../agents/shared/setup/projects';
import { showChange } from '../../agents/shared/setup/config-file';
import type { Agent } from '../../agents/agent';
import { agentOf, DEFAULT_AGENT } from '../../agents/list';
import { applySetup, connectedAgents, installedAgents, planSetup } from '../../agents/shared/setup/connections';
import { changesAnything } from '../../agents/shared/setup/connector';
import type { AgentId } from '../../core/history/model';
import { writeRestoreSize, type RestoreSize } from '../../features/restore/settings';
import { PackedInError } from '../../support/errors';
import { printNotice, printResult, type JsonOption } from './output';

const NO_CHANGE = 'There is nothing to change.';

export interface SetupOptions extends JsonOption {
  agent?: AgentId;
  remove?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  projects?: string;
  restore?: RestoreSize;
}

export async function runSetup(options: SetupOptions): Promise<void> {
  if (options.projects !== undefined) return setUpFolder(options.projects, options);
  const agent = await chosenAgent(options);
  await setUpAgent(agent, options);
  if (!options.agent && !options.restore) await mentionOthers(agent, options);
}

/** The size of restores holds for all agents, so choosing it is no wish to connect one more. */
async function chosenAgent({ agent, restore }: SetupOptions): Promise<Agent> {
  if (agent) return agentOf({ agent });
  return (restore && (await connectedAgents())[0]) ?? DEFAULT_AGENT;
}

async function mentionOthers(done: Agent, { remove }: SetupOptions): Promise<void> {
  const connected = await connectedAgents();
  const others = remove ? connected : (await installedAgents()).filter((agent) => !connected.includes(agent));
  for (const { id, name } of others.filter((agent) => agent !== done)) {
    printNotice(
      remove
        ? `${name} is still connected. \`packedin setup --agent ${id} --remove\` disconnects it.`
        : `${name} is installed, and not connected. \`packedin setup --agent ${id}\` connects it.`,
    );
  }
}

async function setUpFolder(folder: string, options: SetupOptions): Promise<void> {
  const changes = await setUpProjects(folder, options);
  printResult(options, changes, () => describeProjectChanges(changes, options));
  if (changes.some(({ action }) => action === 'skipped')) process.exitCode = 1;
}

async function setUpAgent(agent: Agent, options: SetupOptions): Promise<void> {
  const plan = await planSetup(agent, options.remove ?? false);
  const changes = plan.changes.map((change) => ({ path: change.path, diff: showChange(change) }));
  const commands = plan.commands.length > 0 ? plan.commands : undefined;
  const hasChanges = changesAnything(plan);
  if (hasChanges && !options.json) printResult(options, undefined, () => `${plan.text}\n`);
  if (options.dryRun) {
    const result = { applied: false, state: (await (await agent.connector()).read()).state, changes, commands };
    printResult(options, result, () => (hasChanges ? 'Nothing was changed: this is a dry run.' : NO_CHANGE));
    return;
  }
  if (hasChanges && !options.yes && !options.json && process.stdin.isTTY) await confirm();
  const { state, summary, remedy, notes } = await applySetup(agent, plan);
  if (options.restore) await writeRestoreSize(options.restore);
  const advice = remedy ? [...notes, remedy] : notes;
  printResult(options, { applied: true, state, changes, commands }, () => {
    if (options.remove)
      return [hasChanges ? `PackedIn is disconnected from ${agent.name}.` : summary, ...advice].join('\n');
    const size = options.restore && `Restores are now ${options.restore}.`;
    return [size ?? (hasChanges ? [] : NO_CHANGE), summary, advice].flat().join('\n');
  });
  if (options.json) for (const line of advice) printNotice(line);
}

async function confirm(): Promise<void> {
  const terminal = readline.createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Make this change? [y/N] ').finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new PackedInError('Cancelled.', 'Nothing was changed.');
}
