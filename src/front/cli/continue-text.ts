import { agentOf } from '../../agents/list';
import type { SessionMeta } from '../../core/history/model';
import type { DryRun } from '../../features/handoff/dry-run';
import type { HandoffRecord } from '../../features/handoff/model';
import { counted, formatNumber, oneLine } from '../../support/text';

const CHECKED = { pixels: 'pages', state: 'briefing' };

export function describeHandoff(name: string, record: HandoffRecord, from: SessionMeta): string {
  const agent = agentOf(record).name;
  const staysInApp = from.client === 'app' && from.agent === record.agent;
  const { thread, packId = '', acks, context, spent, sent, warnings } = record;
  const total = (field: 'input' | 'cached' | 'output') => spent.reduce((sum, call) => sum + call[field], 0);
  const [uncached, cached, output] = [total('input') - total('cached'), total('cached'), total('output')];
  const before = context?.before ? `${formatNumber(context.before)} tokens before, ` : '';
  return [
    `Handed off "${name}" to thread ${thread?.id ?? ''}${from.agent === record.agent ? '' : ` of ${agent}`}.`,
    `  Pack      ${packId}, ${contents(sent?.pages ?? 0, sent?.density ?? 'text')}`,
    ...acks.map(({ name: check, detail }) => `  Verified  ${CHECKED[check]}: ${detail}`),
    `  Context   ${before}${context?.isEstimate ? 'about ' : ''}${formatNumber(context?.after ?? 0)} now`,
    `  Spent     ${formatNumber(uncached)} uncached and ${formatNumber(cached)} cached input tokens, ${formatNumber(output)} output`,
    ...warnings.map((warning) => `  Note      ${warning}`),
    ...(staysInApp ? [`Reload ${agent}'s extension or app to see the new thread in its list.`] : []),
    'Leave the old thread: two agents in one work tree undo each other.',
  ].join('\n');
}

export function describeDryRun(plan: DryRun): string {
  const { name, pages, density, tokens, context, carried, summary, estimatedInputTokens, warnings } = plan;
  const before = context.before === null ? '' : `${formatNumber(context.before)} tokens now, `;
  const agent = agentOf(plan).name;
  const window = context.window === null ? '' : `, in a window of ${formatNumber(context.window)}`;
  const settings = [
    `${carried.model} at ${carried.provider}`,
    carried.effort && `effort ${carried.effort}`,
    carried.serviceTier && `service tier ${carried.serviceTier}`,
    carried.permissions ?? `your own settings for ${agent}`,
    carried.networkAccess && 'network access',
    carried.approvalPolicy !== undefined &&
      `approvals ${typeof carried.approvalPolicy === 'string' ? carried.approvalPolicy : 'by rule'}`,
    carried.planMode && 'Plan mode',
    carried.developerInstructions && 'developer instructions',
    carried.goal && `the goal "${oneLine(carried.goal, 60)}"`,
  ];
  return [
    `A handoff of "${name}" would do this. No model was called.`,
    `  Send      ${contents(pages, density)}, ${formatNumber(tokens.total)} tokens`,
    `  Briefing  ${plan.handoffPath}`,
    `  Carry     ${settings.filter(Boolean).join(', ')}`,
    `  Context   ${before}about ${formatNumber(context.after)} after${window}`,
    `  Spend     about ${formatNumber(estimatedInputTokens)} input tokens, cached or not, ${summary ? `with ${agent}'s` : 'without a'} summary`,
    ...warnings.map((warning) => `  Note      ${warning}`),
  ].join('\n');
}

function contents(pages: number, density: string): string {
  return pages > 0 ? `the briefing and ${counted(pages, `${density} page`)}` : 'text only';
}
