import * as vscode from 'vscode';
import * as z from 'zod';
import type { Programs } from '../../agents/agent';
import { AGENTS } from '../../agents/list';
import { parseBudget, type Budget } from '../../core/pack/budget';
import { DENSITIES } from '../../core/pages/model';
import type { Wishes } from '../../features/watch/advice';
import type { Services } from './host/services';

/** VS Code only underlines a value that does not fit, and hands it over all the same. Such a value means the default. */
const settingsSchema = z.object({
  autopilot: z.enum(['off', 'unlessRestored', 'ask', 'auto']).catch('unlessRestored'),
  claudePath: z.string().catch(''),
  codexPath: z.string().catch(''),
  density: z.enum(DENSITIES).optional().catch(undefined),
  drafts: z.boolean().catch(true),
  storeSizeMB: z.number().min(0).catch(500),
  summary: z.boolean().catch(true),
  warnAtPercent: z.number().min(0).max(100).catch(70),
});

type Settings = z.infer<typeof settingsSchema>;
type Writable = Settings & { budget: Budget };

export function readSettings(): Settings {
  const configuration = vscode.workspace.getConfiguration('packedin');
  const names = Object.keys(settingsSchema.shape);
  return settingsSchema.parse(Object.fromEntries(names.map((name) => [name, configuration.get(name)])));
}

export function readPrograms(): Programs {
  const settings = readSettings();
  return Object.fromEntries(AGENTS.map(({ programSetting }) => [programSetting, settings[programSetting]]));
}

export function readWishes(): Wishes {
  const { autopilot, warnAtPercent } = readSettings();
  const { globalValue, workspaceValue } = vscode.workspace.getConfiguration('packedin').inspect('warnAtPercent') ?? {};
  return { autopilot, warnAtPercent, choseWarning: (workspaceValue ?? globalValue) !== undefined };
}

/** The log then shows which values were in force when something happened. */
export function logSettings({ context, log }: Services): void {
  const write = () => log.info(`Settings: ${JSON.stringify(readSettings())}`);
  write();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('packedin') && write()),
  );
}

/** A mistyped budget is an error, because falling back could spend more tokens than the user meant to allow. */
export function readBudget(): Budget {
  return parseBudget(vscode.workspace.getConfiguration('packedin').get<string | number>('budget', 'balanced'));
}

/** Writes where the value that is in force comes from, so that the change takes effect. */
export async function changeSetting<Name extends keyof Writable>(name: Name, value: Writable[Name]): Promise<void> {
  const configuration = vscode.workspace.getConfiguration('packedin');
  const isSetForWorkspace = configuration.inspect(name)?.workspaceValue !== undefined;
  await configuration.update(name, value, !isSetForWorkspace);
}
