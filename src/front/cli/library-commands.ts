import type { Command } from 'commander';
import type { ModReport } from '../../features/library/update';
import { describeError, UsageError } from '../../support/errors';
import { JSON_FLAG, type JsonOption, printNotice, printResult } from './output';
import { wholeNumber } from './whole-number';

const NO_LIBRARY = 'This project has no library. Start one with `packedin library add TOPIC PATH`.';

export function addLibraryCommands(program: Command): void {
  const library = program
    .command('library')
    .description('teach the agent documents that it consults a passage at a time');
  library
    .command('add')
    .description('add sources to a topic, which is made if it is new, and learn them')
    .argument('<topic>', 'its name, such as accessibility')
    .argument('[sources...]', 'files, folders, globs or URLs; naming one here is consent to read it')
    .option(...JSON_FLAG)
    .action(add);
  library
    .command('update')
    .description('learn what has changed, and refresh the URLs that you allowed')
    .argument('[topic]', 'one topic instead of all')
    .option('--offline', 'fetch nothing')
    .option(...JSON_FLAG)
    .action(update);
  library
    .command('search')
    .description('print the passages that answer a question')
    .argument('<query...>')
    .option('--mod <topic>', 'search one topic alone')
    .option('--budget <tokens>', 'the most tokens to return (default: 1500)', wholeNumber)
    .option(...JSON_FLAG)
    .action(search);
  library
    .command('remove')
    .description('take sources out of a topic, or remove the whole topic; your documents are not deleted')
    .argument('<topic>')
    .argument('[sources...]', 'files, folders, globs or URLs; with none, the whole topic goes')
    .option(...JSON_FLAG)
    .action(remove);
}

async function add(mod: string, targets: string[], options: JsonOption): Promise<void> {
  const { addToLibrary } = await import('../../features/library/add');
  const namedBy = (await import('./own-session')).isAgentsShell() ? 'agent' : 'user';
  const { report, learned } = await addToLibrary({ cwd: process.cwd(), mod, targets, namedBy }, terminalProgress());
  await printReports(options, report, [report]);
  if (targets.length === 0) printNotice(`Put documents in the inbox of ${report.folder}, or add them here by name.`);
  if (learned) return;
  if (namedBy === 'agent')
    printNotice('An agent ran this command. Only the user can give consent, in their own terminal.');
  printNotice('packedin: Not every source that was named could be learned.');
  process.exitCode = 1;
}

async function remove(mod: string, targets: string[], options: JsonOption): Promise<void> {
  const { removeFromLibrary } = await import('../../features/library/remove');
  const { describeRemoval } = await import('../../features/library/describe');
  const result = await removeFromLibrary({ cwd: process.cwd(), mod, targets }, terminalProgress());
  printResult(options, result, () => describeRemoval(result, targets.length === 0));
}

async function update(mod: string | undefined, options: JsonOption & { offline?: boolean }): Promise<void> {
  const { updateLibrary } = await import('../../features/library/update');
  const fetch = options.offline ? [] : 'all';
  const reports = await updateLibrary({ root: process.cwd(), mod, fetch }, terminalProgress());
  await printReports(options, reports, reports);
}

async function search(words: string[], options: JsonOption & { mod?: string; budget?: number }): Promise<void> {
  const query = words.join(' ').trim();
  if (query === '') throw new UsageError('The query is empty.', 'Say what to look for.');
  const { updateLibrary } = await import('../../features/library/update');
  const { searchLibrary } = await import('../../features/library/search');
  const { nothingFound, QUOTED_NOTICE, quotePassage } = await import('../../features/library/quote');
  const root = process.cwd();
  const reports = await updateLibrary({ root }, terminalProgress()).catch((error: unknown) => {
    printNotice(`The library could not be updated, so results may be old. ${describeError(error)}`);
  });
  const passages = await searchLibrary({ root, query, mod: options.mod, budget: options.budget, includeWeak: true });
  if (passages.every(({ weak }) => weak) && reports) await printProblems(reports);
  printResult(options, passages, () => {
    if (passages.length > 0) return [QUOTED_NOTICE, ...passages.map(quotePassage)].join('\n\n');
    return reports?.length === 0 ? NO_LIBRARY : nothingFound(options.budget);
  });
}

async function printReports(options: JsonOption, value: unknown, reports: ModReport[]): Promise<void> {
  const { describeMod } = await import('../../features/library/describe');
  printResult(options, value, () => reports.map(describeMod).join('\n') || NO_LIBRARY);
  await printProblems(reports);
}

async function printProblems(reports: ModReport[]): Promise<void> {
  const { describeProblem } = await import('../../features/library/describe');
  for (const { mod, problems } of reports) for (const problem of problems) printNotice(describeProblem(mod, problem));
}

function terminalProgress() {
  return { report: process.stderr.isTTY ? printNotice : undefined };
}
