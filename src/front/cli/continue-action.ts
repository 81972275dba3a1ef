import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ResumeCommand } from '../../agents/shared/threads/resume-command';
import { readMeta } from '../../agents/shared/sessions/log';
import type { AgentId } from '../../core/history/model';
import { continueSession } from '../../features/handoff/continue';
import { dryRun } from '../../features/handoff/dry-run';
import type { ConcernKind, HandoffProgress } from '../../features/handoff/model';
import { chooseSession } from '../../features/handoff/session-state';
import { PackedInError } from '../../support/errors';
import { oneLine } from '../../support/text';
import { describeDryRun, describeHandoff } from './continue-text';
import { cancellable, confirm, isInteractive, pause } from './interaction';
import { type JsonOption, printNotice, printResult } from './output';
import type { PackFlags } from './pack-options';

/** With nobody to ask, these are only printed. The others could lose work or need the user's consent, and so `--yes`. */
const HARMLESS: ConcernKind[] = ['little-gain', 'not-carried', 'superseded', 'not-connected'];
const RISKY: ConcernKind[] = ['turn-in-flight', 'moved-on', 'other-company', 'may-edit'];
const READING_SECONDS = 10;
const NAME_WIDTH = 30;

export interface ContinueOptions extends JsonOption, PackFlags {
  to?: AgentId;
  launch: boolean;
  summary: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export async function runContinue(session: string | undefined, options: ContinueOptions): Promise<void> {
  const sessionPath = await chooseSession(session);
  if (options.dryRun) {
    const { to, budget, density, summary } = options;
    const plan = await cancellable((signal) => dryRun({ sessionPath, to, budget, density, summary }, { signal }));
    printResult(options, plan, () => describeDryRun(plan));
    return;
  }
  const from = await readMeta(sessionPath);
  const { session: name, record, resume } = await handOff(sessionPath, options);
  const { thread, packId, acks, source, context, spent, warnings, sent } = record;
  const result = { threadId: thread?.id, packId, resumeCommand: resume.command, acks, sourceThreadId: source.threadId };
  const launches = options.launch && !options.json && isInteractive() && process.stdout.isTTY;
  const text = describeHandoff(name, record, from);
  const withCommand = `${text}\nOpen it with:\n  ${resume.command}`;
  printResult(
    options,
    { ...result, agent: record.agent, name, density: sent?.density, context, spent, warnings },
    () => (launches ? text : withCommand),
  );
  if (!launches) return;
  // The agent takes over the screen, so the result gets time to be read, and is there again when it ends.
  await pause(`Opening the new thread in ${READING_SECONDS} seconds, or at Enter.`, READING_SECONDS * 1000);
  process.exitCode = await launch(resume);
  printNotice(withCommand);
}

async function handOff(sessionPath: string, { to, budget, density, summary, yes }: ContinueOptions) {
  const accept = yes ? [...HARMLESS, ...RISKY] : isInteractive() ? [] : [...HARMLESS];
  for (;;) {
    const request = { sessionPath, to, budget, density, summary, accept };
    const outcome = await cancellable((signal) => continueSession(request, { signal, onProgress }));
    if (outcome.outcome === 'done') return outcome;
    const messages = outcome.concerns.map(({ message }) => message);
    if (!isInteractive())
      throw new PackedInError(
        `"${outcome.session}" was not handed off. ${messages.join(' ')}`,
        'Add --yes to go on anyway.',
      );
    for (const message of messages) printNotice(message);
    await confirm(`Hand off "${outcome.session}" anyway?`);
    accept.push(...outcome.concerns.map(({ kind }) => kind));
  }
}

function onProgress({ session, message, warning }: HandoffProgress): void {
  printNotice(`[${oneLine(session, NAME_WIDTH)}] ${warning ? `Note: ${message}` : `${message}…`}`);
}

async function launch({ program, args, env, cwd }: ResumeCommand): Promise<number> {
  // Ctrl+C now belongs to the agent, which shares this terminal.
  process.on('SIGINT', () => undefined);
  const agent = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: 'inherit' });
  const [code] = (await once(agent, 'exit')) as [number | null];
  return code ?? 1;
}
