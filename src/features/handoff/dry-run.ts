import { agentOf } from '../../agents/list';
import { readMeta } from '../../agents/shared/sessions/log';
import { readSessionName } from '../../agents/shared/sessions/name';
import { estimateHandoffTokens } from './cost';
import { locateProgram } from './destination';
import { Journal } from './journal';
import type { HandoffHooks, HandoffRequest } from './model';
import { planHandoff } from './plan';
import { replaceDrafts } from '../storage/prune';
import { readSource } from './source';
import { wouldCompact } from './summary';

export type DryRun = Awaited<ReturnType<typeof dryRun>>;

/** What a handoff would send, carry and spend. It calls no model and leaves no thread, only a draft of the pack. */
export async function dryRun(request: HandoffRequest, hooks: HandoffHooks = {}) {
  const meta = await readMeta(request.sessionPath);
  const journal = new Journal(meta, await readSessionName(request.sessionPath), hooks);
  const program = await locateProgram(agentOf(meta), request, meta);
  const source = await readSource(request.sessionPath, hooks.signal);
  const driver = await program.start({ like: source.session, signal: hooks.signal });
  try {
    const plan = await planHandoff({ driver, source, request, journal }, { draft: true });
    const { pack, context, concerns, notices } = plan;
    await replaceDrafts(pack);
    const summary = (request.summary ?? true) && !wouldCompact(plan.thread, source);
    const { density, tokens } = pack.manifest;
    return {
      name: journal.sessionName,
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
      }),
      warnings: [...concerns.map(({ message }) => message), ...journal.record.warnings, ...notices],
    };
  } finally {
    await driver.close();
  }
}
