import { AppServer } from '../../agents/codex/app-server/client';
import { carrySettings } from '../../agents/codex/app-server/thread-settings';
import { locateCodexFor } from '../../agents/codex/locate';
import { readMeta } from '../../agents/shared/sessions/log';
import { readSessionName } from '../../agents/shared/sessions/name';
import { estimateHandoffTokens } from './cost';
import { Journal } from './journal';
import type { HandoffHooks, HandoffRequest } from './model';
import { type Plan, planHandoff } from './plan';
import { replaceDrafts } from '../storage/prune';
import { readSource } from './source';
import { wouldCompact } from './summary';

export type DryRun = Awaited<ReturnType<typeof dryRun>>;

/** What a handoff would send, carry and spend. It calls no model and leaves no thread, only a draft of the pack. */
export async function dryRun(request: HandoffRequest, hooks: HandoffHooks = {}) {
  const meta = await readMeta(request.sessionPath);
  const journal = new Journal(meta, await readSessionName(request.sessionPath), hooks);
  const codex = await locateCodexFor(meta, request.codexPath);
  const source = await readSource(request.sessionPath, hooks.signal);
  const settings = await carrySettings(codex, source.session.settings);
  const server = await AppServer.start(codex, { signal: hooks.signal, cwd: settings.cwd });
  try {
    const plan = await planHandoff({ codex, server, source, request, journal }, settings, { draft: true });
    const { pack, context, concerns, notices } = plan;
    await replaceDrafts(pack);
    const summary = (request.summary ?? true) && !(await wouldCompact(server, source, settings.cwd));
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
      carried: whatIsCarried(plan),
      summary,
      estimatedInputTokens: estimateHandoffTokens({
        usedTokens: context.before ?? 0,
        contextAfter: context.after,
        summary,
      }),
      warnings: [...concerns.map(({ message }) => message), ...journal.record.warnings, ...notices],
    };
  } finally {
    await server.close();
  }
}

function whatIsCarried({ thread: { settings }, goal }: Plan) {
  const { cwd, provider, model, effort, serviceTier, sandbox, profile, approvalPolicy, planMode } = settings;
  return {
    cwd,
    provider,
    model,
    effort: effort ?? null,
    serviceTier: serviceTier ?? null,
    permissions: profile ?? sandbox.mode,
    networkAccess: sandbox.networkAccess,
    approvalPolicy,
    planMode,
    developerInstructions: settings.developerInstructions !== undefined,
    goal: goal?.objective ?? null,
  };
}
