import * as vscode from 'vscode';
import { estimateHandoffTokens } from '../../../features/handoff/cost';
import { budgetTokens } from '../../../core/pack/budget';
import { describeError } from '../../../support/errors';
import { formatNumber } from '../../../support/text';
import { readBudget, readSettings } from '../settings';
import { explainRestore, explainWithoutRemedy, type Restore } from '../../../features/restore/records';
import { isSample } from '../../../features/sample/is-sample';
import type { TrackedSession } from '../../../features/watch/overview';
import { currentRestore, describeFate, describeRoom, lacksBriefing } from '../../../features/watch/standing';
import { describeUsageLimit } from '../../../features/watch/usage-limit';
import { agentOf } from '../../../agents/list';
import { remedyOffered } from './menu';

export interface GaugeState {
  pinned: boolean;
  busy?: string;
  /** The other sessions in use that are running low. */
  othersLow: TrackedSession[];
}

/** The Markdown is never trusted, so no link in it could run a command, and a session's text is escaped besides. */
export function gaugeTooltip(session: TrackedSession, state: GaugeState): vscode.MarkdownString {
  const notes = [
    ...(isSample(session) ? ['It calls no model, and gives way to your next session.'] : describeStanding(session)),
    state.pinned && !isSample(session) && 'The gauge is pinned to this session.',
    state.busy && `${escape(state.busy)}…`,
  ];
  const others = state.othersLow.map((other) => `Running low: **${escape(other.title)}**, ${describeRoom(other)}`);
  const paragraphs = [`**${escape(session.title)}**`, ...notes, ...describeFigures(session), ...others];
  return new vscode.MarkdownString(paragraphs.filter(Boolean).join('\n\n'));
}

function describeStanding(session: TrackedSession): (string | false | undefined)[] {
  if (session.successor) return ['This thread was handed off. Click to **Go to the new thread**.'];
  const limit = session.status?.usageLimit;
  if (limit) {
    const stop = `${agentOf(session).name} is at its ${escape(describeUsageLimit(limit))}.`;
    return [`${stop} **Pack & Continue** can move the session to another agent, if you have one.`];
  }
  const restore = currentRestore(session);
  if (describeFate(session) === 'restoring') return ['The agent is getting its briefing and pages back.'];
  const { name } = agentOf(session);
  // What kept the last restore from working may well stop the next.
  const fellShort = restore?.outcome === 'failed' || restore?.outcome === 'stood-aside';
  return [
    restore && `Last compaction: ${explainForEditor(restore)}`,
    lacksBriefing(session) && `${name} has compacted this session. **Pack & Continue** brings back what it dropped.`,
    !(fellShort && session.outlook === 'will-restore') && describeOutlook(session, name),
  ];
}

/** The terminal's remedy is a command, which someone who has only the extension cannot run. */
function explainForEditor(restore: Restore): string {
  const remedy = remedyOffered(restore);
  if (!remedy) return escape(explainRestore(restore));
  return `${escape(explainWithoutRemedy(restore))} Click to **${remedy.title}**.`;
}

function describeOutlook({ outlook }: TrackedSession, agent: string): string | undefined {
  return {
    'will-restore': 'It will be restored: after each compaction, the agent gets its briefing and pages back.',
    'after-restart': `It began before PackedIn was connected, and is restored only if ${agent} has been restarted since.`,
    untrusted: `It will not be restored until you trust the hooks. Type /hooks in ${agent}.`,
    unconnected: `It will not be restored after a compaction. Click to **Connect to ${agent}**.`,
    off: undefined,
  }[outlook];
}

function describeFigures(session: TrackedSession): string[] {
  const { usedTokens, windowTokens, tokensBeforeCompaction } = session.status ?? {};
  const { name } = agentOf(session);
  if (!usedTokens) return [`${name} has reported no count for this context yet, or its log is compressed.`];
  if (!windowTokens)
    return [`Used: ${formatNumber(usedTokens)} tokens. ${name} has not said how large this context is.`];
  const lines = [
    `Used: ${formatNumber(usedTokens)} of ${formatNumber(windowTokens)} tokens`,
    tokensBeforeCompaction === 0 && `${name} is about to compact`,
    tokensBeforeCompaction && `${name} compacts in about ${rounded(tokensBeforeCompaction)} tokens`,
    ...(session.successor ? [] : forecast(session, usedTokens, windowTokens)),
  ];
  return [lines.filter(Boolean).join('  \n'), `*The percentage is counted as ${name} counts it.*`];
}

/** A pack of the session as it stands gives the size. Without one, the budget gives the most that it can be. */
function forecast(session: TrackedSession, usedTokens: number, windowTokens: number): string[] {
  const agent = agentOf(session);
  try {
    const budget = budgetTokens(readBudget(), windowTokens);
    const pack = session.packs.find(
      (candidate) => candidate.context.before === usedTokens && candidate.budget === budget,
    );
    const contextAfter = pack?.context.after ?? budget + agent.profileOf().instructionTokens;
    // A limit above what is in use now is no forecast, and reads as if a pack would fill the context.
    if (!pack && contextAfter >= usedTokens) return [];
    const cost = estimateHandoffTokens({ usedTokens, contextAfter, summary: readSettings().summary });
    const about = pack ? 'about' : 'up to about';
    return [
      `After a pack: ${about} ${rounded(contextAfter)} tokens, ${agent.percentLeft(contextAfter, windowTokens)}% left`,
      `A handoff costs ${about} ${rounded(cost)} input tokens, partly cached`,
    ];
  } catch (error) {
    return [`Check the setting packedin.budget: ${escape(describeError(error))}`];
  }
}

function rounded(estimate: number): string {
  return formatNumber(estimate < 1000 ? estimate : Math.round(estimate / 100) * 100);
}

/** `appendText` leaves a bare address to become a link, so all punctuation is escaped here. */
function escape(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, '\\$&');
}
