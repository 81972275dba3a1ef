// The arms. Each runs in threads that Codex never writes to disk, so the user's picker stays as it was.
import { holdQuiz, type QuizMarks, type QuizQuestion } from '../src/features/calibration/quiz';
import type { AppServer } from '../src/agents/codex/app-server/client';
import { imageContent, parcelItems, textContent } from '../src/agents/codex/app-server/injected-items';
import { type ModelChoice, openSideThread } from '../src/agents/codex/app-server/side-thread';
import { ask, runTurn } from '../src/agents/codex/app-server/turn';
import type { TokenUsage } from '../src/agents/shared/threads/answer';
import { checkPrompt } from '../src/features/handoff/check';
import { buildParcel } from '../src/features/handoff/parcel';
import { SUMMARY_PROMPT, summarySection } from '../src/features/handoff/summary';
import { packSession } from '../src/features/pack/pack-session';
import type { Budget } from '../src/core/pack/budget';
import { readPackImages } from '../src/core/pack/store';
import { describeParts, partBytesFor } from '../src/features/restore/parts';
import { readActiveContext } from '../test/harness/active-context';
import { readUserRoleMessage } from '../src/agents/codex/rollouts/messages';

export const NATIVE = 'native compaction';

export interface Trial {
  server: AppServer;
  choice: ModelChoice;
  sessionPath: string;
  questions: QuizQuestion[];
  budget;
  /** One arm restores at each. */
  sizes: Budget[];
  density;
}

export interface ArmResult {
  arm: string;
  /** Of a restore. */
  size?: Budget;
  /** Undefined where the reply was void, which scores nothing. */
  marks?: QuizMarks;
  /** The input of the request that holds the questions. */
  contextTokens: number;
  /** Input and output of every call that the arm needs. */
  spentTokens: number;
  spentIsEstimate?: boolean;
}

export async function runArms(trial: Trial): Promise<ArmResult[]> {
  const { server } = trial;
  const history = await readHistory(trial.sessionPath);
  const whole = await quiz(trial, 'no compaction', await threadWith(trial, history), []);
  const compacted = await threadWith(trial, history);
  const billed = await compact(server, compacted);
  const compaction = billed ?? { input: whole.contextTokens, cached: 0, output: 0 };
  const native = { ...(await quiz(trial, NATIVE, compacted, [compaction])), spentIsEstimate: !billed };
  // Both of our arms use one summary, and each is charged for it.
  const summary = await ask(server, { threadId: await threadWith(trial, history), prompt: SUMMARY_PROMPT });
  const text = await packedArm(trial, 'PackedIn text', 'text', summary);
  const pages = await packedArm(trial, 'PackedIn pages', trial.density, summary);
  const results = [whole, native, text, pages];
  for (const size of trial.sizes) results.push(await restoredArm(trial, size, history, whole.contextTokens));
  return results;
}

/**
 * Codex's own compaction, and then what `restore` returns. These threads run no hooks and no MCP server, so the calls
 * are injected: the arm measures what a restore gives the model, and not whether the model calls for it.
 */
async function restoredArm(trial: Trial, size: Budget, history: object[], wholeTokens: number): Promise<ArmResult> {
  const { server, sessionPath, density } = trial;
  const threadId = await threadWith(trial, history);
  const billed = await compact(server, threadId);
  const pack = await packSession({ sessionPath, budget: size, density, reader: 'same-thread' });
  const images = (await readPackImages(pack)).map(imageContent);
  const items = (await describeParts(pack, { partBytes: partBytesFor(Infinity) })).flatMap((text, index) => {
    const call_id = `call_restore_${index + 1}`;
    return [
      { type: 'function_call', call_id, name: 'restore', arguments: JSON.stringify({ part: index + 1 }) },
      { type: 'function_call_output', call_id, output: [textContent(text), ...(index === 0 ? images : [])] },
    ];
  });
  await server.request('thread/inject_items', { threadId, items });
  // As in a restore, the check is taken in the thread itself.
  const check = await ask(server, { threadId, prompt: checkPrompt(pack.manifest) });
  const compaction = billed ?? { input: wholeTokens, cached: 0, output: 0 };
  const result = await quiz(trial, `native and restore, ${size}`, threadId, [compaction, check.usage]);
  return { ...result, size, spentIsEstimate: !billed };
}

/** The check is paid for as in a handoff, but a failure steps nothing down: the arm is what it says. */
async function packedArm(trial: Trial, arm, density, summary): Promise<ArmResult> {
  const options = { sessionPath: trial.sessionPath, budget: trial.budget, density };
  const { budget } = (await packSession(options)).manifest;
  const pack = await packSession({ ...options, extraSections: [summarySection(summary.text, budget)] });
  const items = parcelItems(await buildParcel(pack, 'tool-output'));
  const check = await ask(trial.server, {
    threadId: await threadWith(trial, items),
    prompt: checkPrompt(pack.manifest),
  });
  return quiz(trial, arm, await threadWith(trial, items), [summary.usage, check.usage]);
}

/** What the compaction was billed at. Codex 0.144 does not say for one that is done on the server. */
async function compact(server: AppServer, threadId: string): Promise<TokenUsage | undefined> {
  let billed;
  await runTurn(server, 'thread/compact/start', { threadId }, (_, { usage, tokenUsage }) => {
    const counts = usage ?? tokenUsage?.['total'];
    if (counts?.inputTokens) billed = counts;
  });
  return billed && { input: billed.inputTokens, cached: billed.cachedInputTokens, output: billed.outputTokens };
}

async function quiz({ server, questions }: Trial, arm, threadId, preparation: TokenUsage[]): Promise<ArmResult> {
  const { value, usage } = await holdQuiz((question) => ask(server, { threadId, ...question }), questions);
  const spentTokens = [...preparation, usage].reduce((sum, { input, output }) => sum + input + output, 0);
  return { arm, marks: value, contextTokens: usage.input, spentTokens };
}

async function threadWith({ server, choice }: Trial, items: object[]): Promise<string> {
  const threadId = await openSideThread(server, choice);
  await server.request('thread/inject_items', { threadId, items });
  return threadId;
}

/** The conversation and its tool calls. Codex adds its own instructions, and encrypted reasoning cannot be replayed. */
async function readHistory(sessionPath: string): Promise<object[]> {
  const isKept = (item) =>
    item.role === 'assistant' ||
    /_call(?:_output)?$/.test(item.type) ||
    (item.role === 'user' && readUserRoleMessage(item).kind === 'user');
  const withoutImages = (parts) => (Array.isArray(parts) ? parts.filter(({ type }) => type !== 'input_image') : parts);
  return (await readActiveContext(sessionPath)).filter(isKept).map((item) => ({
    ...item,
    id: undefined,
    content: withoutImages(item.content),
    output: withoutImages(item.output),
  }));
}
