import readline from 'node:readline/promises';
import { describeProjectChanges, setUpProjects } from '../../agents/codex/setup/projects';
import { showChange } from '../../agents/shared/setup/config-file';
import { codexConnector } from '../../agents/codex/setup/connection';
import type { Connector } from '../../agents/shared/setup/connector';
import { writeRestoreSize, type RestoreSize } from '../../features/restore/settings';
import { PackedInError } from '../../support/errors';
import { printNotice, printResult, type JsonOption } from './output';

const NO_CHANGE = 'There is nothing to change.';

export interface SetupOptions extends JsonOption {
  remove?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  projects?: string;
  restore?: RestoreSize;
}

export function runSetup(options: SetupOptions): Promise<void> {
  return options.projects === undefined ? setUpAgent(codexConnector, options) : setUpFolder(options.projects, options);
}

async function setUpFolder(folder: string, options: SetupOptions): Promise<void> {
  const changes = await setUpProjects(folder, options);
  printResult(options, changes, () => describeProjectChanges(changes, options));
  if (changes.some(({ action }) => action === 'skipped')) process.exitCode = 1;
}

async function setUpAgent(connector: Connector, options: SetupOptions): Promise<void> {
  const plan = await connector.plan({ remove: options.remove ?? false });
  const changes = plan.changes.map((change) => ({ path: change.path, diff: showChange(change) }));
  const hasChanges = changes.length > 0;
  if (hasChanges && !options.json) printResult(options, undefined, () => `${plan.text}\n`);
  if (options.dryRun) {
    const result = { applied: false, state: (await connector.read()).state, changes };
    printResult(options, result, () => (hasChanges ? 'Nothing was changed: this is a dry run.' : NO_CHANGE));
    return;
  }
  if (hasChanges && !options.yes && !options.json && process.stdin.isTTY) await confirm();
  const { state, summary, remedy, notes } = await plan.apply();
  if (options.restore) await writeRestoreSize(options.restore);
  const advice = remedy ? [...notes, remedy] : notes;
  printResult(options, { applied: true, state, changes }, () => {
    if (options.remove)
      return [hasChanges ? `PackedIn is disconnected from ${connector.name}.` : summary, ...advice].join('\n');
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
