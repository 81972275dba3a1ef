// The state of the connection: by Claude Code's files, and in its own words.
import { describeError } from '../../../support/errors';
import { asArray, asString } from '../../../support/json';
import { valueAt, type Table } from '../../shared/setup/config-file';
import type { Connection } from '../../shared/setup/connector';
import { readHomes } from '../../shared/setup/homes';
import { launcherIsInstalled, launcherPath, laterReleaseIsInstalled } from '../../shared/setup/launcher';
import { toolName } from '../hooks/tools';
import { locateClaude } from '../locate';
import { claudePath } from '../logs/files';
import { loadFault } from './commands';
import { marketplacePath, planPluginFiles } from './plugin';
import { readDeclared, readListed, settingsPath } from './settings';

const CONNECT_REMEDY = 'Run "PackedIn: Connect" or `packedin setup --agent claude`.';

/** It never throws. */
export async function readConnection(): Promise<Connection> {
  try {
    return await readState();
  } catch (error) {
    return { state: 'broken', summary: 'The connection could not be checked.', remedy: describeError(error) };
  }
}

/** Only Claude Code can tell that a policy or a damaged list keeps the plugin out. */
export async function examineConnection(program?: string, signal?: AbortSignal): Promise<Connection> {
  const connection = await readConnection();
  if (connection.remedy) return connection;
  const fault = await loadFault(await locateClaude(program), signal);
  if (!fault) return connection;
  return incomplete(
    `Claude Code does not load the plugin: ${fault}.`,
    'Type /plugin in Claude Code to see more, or disconnect and connect again.',
  );
}

async function readState(): Promise<Connection> {
  const { settings, isEnabled, marketplaceFolder } = await readDeclared();
  if (isEnabled === undefined && marketplaceFolder === undefined) {
    return { state: 'disconnected', summary: 'PackedIn is not connected to Claude Code.', remedy: CONNECT_REMEDY };
  }
  if (isEnabled === false) return incomplete("PackedIn's plugin is switched off in Claude Code.");
  const listed = await readListed();
  if (!isEnabled || !listed.isInstalled) return incomplete("PackedIn's plugin is not installed in Claude Code.");
  if (marketplaceFolder !== marketplacePath() || listed.marketplaceFolder !== marketplacePath()) {
    return incomplete(`Claude Code does not take PackedIn's plugin from ${marketplacePath()}.`);
  }
  const stale = await planPluginFiles();
  const missing = stale.find(({ before }) => before === '');
  if (missing) return incomplete(`${missing.path} is missing.`);
  if (!(await launcherIsInstalled())) return incomplete(`The program behind ${launcherPath()} is missing.`);
  if (settings.disableAllHooks === true)
    return incomplete(`${settingsPath()} switches all hooks off.`, 'Remove "disableAllHooks" from it.');
  const rule = ruleAgainstRestore(settings);
  if (rule)
    return incomplete(`${settingsPath()} denies the agent the tool restore.`, `Remove "${rule}" from its deny rules.`);
  const connected = { state: 'connected', sinceMs: (await readHomes('claude'))[claudePath()] } as const;
  if (stale.length === 0 || (await laterReleaseIsInstalled())) {
    return { ...connected, summary: "PackedIn's plugin is installed in Claude Code, with its MCP server and hooks." };
  }
  const remedy = `${CONNECT_REMEDY} That shows the change, and renews it.`;
  return { ...connected, isOutOfDate: true, summary: 'The connection to Claude Code is out of date.', remedy };
}

/** A rule names the tool, its server, or the start of its name and a star. */
function ruleAgainstRestore(settings: Table): string | undefined {
  const tool = toolName('restore');
  const rules = asArray(valueAt(settings, ['permissions', 'deny'])).flatMap((rule) => asString(rule) ?? []);
  return rules.find((rule) =>
    rule.endsWith('*') ? tool.startsWith(rule.slice(0, -1)) : [rule, `${rule}__restore`].includes(tool),
  );
}

function incomplete(summary: string, remedy = CONNECT_REMEDY): Connection {
  return { state: 'incomplete', summary, remedy };
}
