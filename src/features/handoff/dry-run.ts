import { readMeta } from '../../agents/shared/sessions/log';
import { readSessionName } from '../../agents/shared/sessions/name';
import { estimateHandoffTokens } from './cost';
import { destinationOf, locateProgram } from './destination';
import { Journal } from './journal';
import type { HandoffHooks, HandoffRequest } from './model';
import { planHandoff, startSetting } from './plan';
import { replaceDrafts } from '../storage/prune';
import { readSource } from './source';
import { wouldCompact } from './summary';

export type DryRun = Awaited<ReturnType<typeof dryRun>>;

/** What a handoff would send, carry and spend. It calls no model and leaves no thread, only a draft of the pack. */
export async function dryRun(request: HandoffRequest, hooks: HandoffHooks = {}) {
  const meta = await readMeta(request.sessionPath);
  const destination = destinationOf(meta, request);
  const journal = new Journal(meta, await readSessionName(request.sessionPath), hooks, destination);
  const program = await locateProgram(destination, request, meta);
  const source = await readSource(request.sessionPath, hooks.signal);
  const setting = await startSetting(program, source, request, journal);
  try {
    const plan = await planHandoff(setting, { draft: true });
    const { pack, context, concerns, notices } = plan;
    await replaceDrafts(pack);
    const summary =
      (request.summary ?? true) && plan.thread.askSource !== undefined && !wouldCompact(plan.thread, source);
    const { density, tokens } = pack.manifest;
    return {
      name: journal.sessionName,
      agent: destination.id,
      sourceThreadId: meta.threadId,
      packId: pack.id,
      handoffPath: pack.handoffPath,
      density,
      pages: pack.pages.length,
      tokens,
      context,
      carried: plan.thread.carried,
      summary,
      estimatedInputTokens: estimateHandoffTokens({
        usedTokens: context.before ?? 0,
        contextAfter: context.after,
        summary,
        hasFirstTurn: plan.thread.takeFirstTurn !== undefined,
      }),
      warnings: [...concerns.map(({ message }) => message), ...journal.record.warnings, ...notices],
    };
  } finally {
    await setting.driver.close();
  }
}
