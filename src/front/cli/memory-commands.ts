import { Option, type Command } from 'commander';
import { LEAN_LEVELS, RECORD_KINDS, type LeanLevel, type Standing } from '../../features/memory/kinds';
import { UsageError } from '../../support/errors';
import { counted, oneLine } from '../../support/text';
import { JSON_FLAG, printNotice, printResult, type JsonOption } from './output';
import { wholeNumber } from './whole-number';

type Switch = 'on' | 'off';

const KIND_FLAG = ['--kind <kind>', RECORD_KINDS.join(', ')] as const;
const LONGEST_LISTED_TEXT = 400;
const WHAT_TO_DO: Record<Standing, string> = {
  unsettled:
    'An unsettled rule is sent with your later words. Settle it: `packedin memory confirm ID` keeps it, and `retire ID` ends it.',
  suggestion: 'The agent gets no suggestion until you run `packedin memory confirm ID`. `forget ID` dismisses it.',
  retired: 'A retired rule is not sent. To undo that, run `packedin memory confirm ID`.',
};

export function addMemoryCommands(program: Command): void {
  const memory = program.command('memory').description('what this project has learned from its threads');
  const command = (usage: string, description: string) =>
    memory
      .command(usage)
      .description(description)
      .option(...JSON_FLAG);
  const switchOption = (flag: string, description: string) => new Option(flag, description).choices(['on', 'off']);

  command('add <text>', 'keep a record, by default a task note')
    .option(...KIND_FLAG)
    .option('--always', 'send it with every task')
    .action(add);
  command('list [query]', 'list or search the records, newest first')
    .option(...KIND_FLAG)
    .action(list);
  command('confirm <id...>', 'make suggested, unsettled or retired rules hold').action(confirm);
  command('retire <id...>', 'stop sending rules, until you confirm them again').action(retire);
  command('forget <id...>', 'delete records or dismiss suggestions, and do not learn them again').action(forget);
  command('packet <task>', 'print what memory would tell the agent about a task')
    .option('--budget <tokens>', 'the most tokens (default: 1500)', wholeNumber)
    .option('--explain', 'say why each item was kept or dropped')
    .action(packet);
  command('learn [session]', "learn now from one session, or from all of this project's").action(learn);
  command('settings', 'show or change what memory does by itself')
    .addOption(switchOption('--learn <state>', 'learn from sessions without being asked'))
    .addOption(switchOption('--first-prompt <state>', "add notes for the task to a new thread's first prompt"))
    .addOption(new Option('--lean <level>', 'lean communication').choices(LEAN_LEVELS))
    .action(settings);

  program
    .command('report')
    .description("where this project's tokens went, by the agents' own counts")
    .option('--all', 'across all projects')
    .option('--days <days>', 'only the requests of the last days', wholeNumber)
    .option(...JSON_FLAG)
    .action(report);
}

async function add(text: string, options: JsonOption & { kind?: string; always?: boolean }): Promise<void> {
  const { addAgentRecord, addUserRecord } = await import('../../features/memory/remember');
  const { parseKind } = await import('../../features/memory/record');
  const kind = parseKind(options.kind ?? 'task-note');
  const cwd = process.cwd();
  const threadId = await (await import('./own-session')).callingThread();
  if (threadId && options.always) throw new UsageError('Only the user can pass --always.', 'Leave it out.');
  const record = threadId
    ? await addAgentRecord({ cwd, threadId }, { kind, text })
    : await addUserRecord(cwd, { kind, text, always: options.always });
  printResult(options, record, () => `Remembered as ${record.id} (${record.kind}).`);
}

async function list(query: string | undefined, options: JsonOption & { kind?: string }): Promise<void> {
  const { recordDetails, recordFacts, searchRecords } = await import('../../features/memory/browse');
  const { locateProject } = await import('../../features/memory/project');
  const { parseKind } = await import('../../features/memory/record');
  const { readWeighedMemory } = await import('../../features/memory/learning/later-words');
  const { standingOf } = await import('../../features/memory/standing');
  const kind = options.kind === undefined ? undefined : parseKind(options.kind);
  await learnWhatIsNew();
  const project = await locateProject(process.cwd());
  const { records, problems } = await readWeighedMemory(project);
  for (const { message } of problems) printNotice(message);
  const found = searchRecords(records, query ?? '').filter((record) => !kind || record.kind === kind);
  const lines = found.flatMap((record) => [
    `${record.id}  ${recordFacts(record)}`,
    ...[record.text, ...((record.failure ?? record.later) ? recordDetails(record).split('\n') : [])]
      .filter(Boolean)
      .map((text) => `  ${oneLine(text, LONGEST_LISTED_TEXT)}`),
  ]);
  const advice = new Set(found.flatMap((record) => standingOf(record) ?? []).map((standing) => WHAT_TO_DO[standing]));
  if (advice.size > 0) lines.push('', ...advice);
  const none = records.length > 0 ? 'No record matches.' : `${project.name} has no records yet.`;
  printResult(options, found, () => lines.join('\n') || none);
}

async function confirm(ids: string[], options: JsonOption): Promise<void> {
  const { locateProject } = await import('../../features/memory/project');
  const { confirmRecords } = await import('../../features/memory/remember');
  await refuseAgent('confirm a rule');
  const records = await confirmRecords(await locateProject(process.cwd()), [...new Set(ids)]);
  const lines = records.map(({ id, kind, text }) => `${id} is now a ${kind}: ${oneLine(text, LONGEST_LISTED_TEXT)}`);
  printResult(options, ids.length === 1 ? records[0] : records, () => lines.join('\n'));
}

async function retire(ids: string[], options: JsonOption): Promise<void> {
  const { locateProject } = await import('../../features/memory/project');
  const { retireRecords } = await import('../../features/memory/remember');
  await refuseAgent('retire a rule');
  const records = await retireRecords(await locateProject(process.cwd()), [...new Set(ids)]);
  const lines = records.map(({ id, text }) => `${id} is retired: ${oneLine(text, LONGEST_LISTED_TEXT)}`);
  printResult(options, ids.length === 1 ? records[0] : records, () => [...lines, WHAT_TO_DO.retired].join('\n'));
}

async function forget(given: string[], options: JsonOption): Promise<void> {
  const { locateProject } = await import('../../features/memory/project');
  const { forgetRecords } = await import('../../features/memory/store');
  await refuseAgent('have a record forgotten');
  const ids = [...new Set(given)];
  const records = await forgetRecords(await locateProject(process.cwd()), ids);
  const results = ids.map((id, index) => records[index] ?? { id, kind: null, text: null });
  printResult(options, given.length === 1 ? results[0] : results, () => `Forgot ${ids.join(', ')}.`);
}

async function packet(task: string, options: JsonOption & { budget?: number; explain?: boolean }): Promise<void> {
  const { buildPacket, explainPacket } = await import('../../features/memory/packet');
  if (!task.trim()) throw new UsageError('The task is empty.', 'Say what is to be done, as you would to the agent.');
  await learnWhatIsNew();
  const built = await buildPacket({ task, cwd: process.cwd(), budget: options.budget });
  for (const problem of built.problems) printNotice(problem);
  if (!built.text && !options.json) printNotice('Memory has no notes for this task.');
  // What was dropped is shown only on request, so that the default output holds no more than the budget.
  const { choices, ...result } = built;
  if (!options.explain) printResult(options, result, () => built.text);
  else printResult(options, { ...result, choices }, () => `${built.text}\n\n${explainPacket(built)}`.trimStart());
}

async function learn(session: string | undefined, options: JsonOption): Promise<void> {
  const { catchUp, learnSession } = await import('../../features/memory/learning/learn');
  const { resolveSession } = await import('../../agents/shared/sessions/discover');
  const learned =
    session === undefined
      ? await catchUp(process.cwd(), { asked: true })
      : await learnSession(await resolveSession(session));
  for (const problem of learned.problems) printNotice(problem);
  const outcome = `${counted(learned.added, 'record')} added, ${learned.updated} updated`;
  printResult(options, learned, () => `Read ${counted(learned.sessions, 'session')}: ${outcome}.`);
}

async function settings(
  options: JsonOption & { learn?: Switch; firstPrompt?: Switch; lean?: LeanLevel },
): Promise<void> {
  const { changeSettings } = await import('../../features/memory/settings');
  // Memory that does not learn would miss that a rule was withdrawn.
  if (options.learn === 'off') await refuseAgent('turn learning off');
  const isOn = (state: Switch | undefined) => state && state === 'on';
  const now = await changeSettings({
    learn: isOn(options.learn),
    firstPrompt: isOn(options.firstPrompt),
    leanCommunication: options.lean,
  });
  const state = (on: boolean): Switch => (on ? 'on' : 'off');
  const lines = [
    `learn: ${state(now.learn)}`,
    `first-prompt: ${state(now.firstPrompt)}`,
    `lean: ${now.leanCommunication}`,
  ];
  printResult(options, now, () => lines.join('\n'));
}

async function report(options: JsonOption & { all?: boolean; days?: number }): Promise<void> {
  const { listHandoffs } = await import('../../features/handoff/records');
  const { buildReport } = await import('../../features/report/report');
  const { reportText, viewReport } = await import('../../features/report/sections');
  const cwd = options.all ? undefined : process.cwd();
  const built = await buildReport({ cwd, days: options.days, handoffs: await listHandoffs() });
  for (const problem of built.problems) printNotice(problem);
  if (built.threads === 0 && !options.all) printNotice('Add --all to see every project.');
  printResult(options, built, () => reportText(viewReport(built)));
}

/** The agent's shell must not change what is sent in the user's name. */
async function refuseAgent(action: string): Promise<void> {
  if ((await import('./own-session')).isAgentsShell()) {
    throw new UsageError(`Only the user can ${action}.`, 'Ask them to run this in their own terminal.');
  }
}

async function learnWhatIsNew(): Promise<void> {
  const { catchUp } = await import('../../features/memory/learning/learn');
  for (const problem of (await catchUp(process.cwd())).problems) printNotice(problem);
}
