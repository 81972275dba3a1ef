// What the report says, apart from how it is drawn: the terminal and the editor's charts both show these sections.
import { agentOf } from '../../agents/list';
import { counted, formatNumber } from '../../support/text';
import { viewTotals, worthLines, type WorthView } from '../follow-up/describe';
import { PHASES, type Phase } from '../memory/kinds';
import type { Report, Spending } from './report';

const TASKS_SHOWN = 10;

export interface ReportRow {
  label: string;
  detail: string;
  /** Null where there was nothing to measure, which is not the same as zero. */
  tokens: number | null;
  phases?: Partial<Record<Phase, number>>;
  source?: { address: string; sessionPath: string };
}

export interface ReportSection {
  title: string;
  note?: string;
  rows: ReportRow[];
}

export interface ReportView {
  title: string;
  figures: { label: string; value: string }[];
  /** For each agent that had a restore. */
  worth: (WorthView & { title: string })[];
  /** None where no tokens were counted. */
  sections: ReportSection[];
  problems: string[];
}

export function viewReport(report: Report): ReportView {
  const { project, days, totals, problems } = report;
  const period = days === null ? '' : `, last ${counted(days, 'day')}`;
  const sections = [byPhase, byProject, byTask, hotSpots, restores, rereading, handoffCost, lean]
    .map((section) => section(report))
    .filter(({ rows }) => rows.length > 0);
  return {
    title: `Tokens in ${project ?? 'all projects'}${period}`,
    figures: [
      { label: 'Tokens', value: formatNumber(totals.tokens) },
      { label: 'Input', value: formatNumber(totals.input) },
      { label: 'Cached share of input', value: percent(report.cachedShare) },
      { label: 'Output', value: formatNumber(totals.output) },
      { label: 'Requests', value: formatNumber(totals.requests) },
      { label: 'Threads', value: formatNumber(report.threads) },
    ],
    worth: report.followUps
      .filter(({ restored }) => restored.count > 0)
      .map((own) => ({
        title: `What followed restores in ${agentOf(own).name}`,
        ...viewTotals(own.restored, own.without),
      })),
    sections: totals.tokens > 0 ? sections : [],
    problems,
  };
}

export function reportText({ title, figures, worth, sections }: ReportView): string {
  const table = (rows: [value: string, label: string][]) =>
    rows.map(([value, label]) => `${value.padStart(14)}  ${label}`);
  const blocks = sections.map(({ title, note, rows }) => [
    title,
    ...table(
      rows.map(({ label, detail, tokens }) => [tokens === null ? '-' : formatNumber(tokens), `${label} (${detail})`]),
    ),
    ...(note ? [`  ${note}`] : []),
  ]);
  const head = [title, ...table(figures.map(({ label, value }) => [value, label]))];
  const body = blocks.length > 0 ? blocks : [['The logs have counted no tokens here yet.']];
  const restores = worth.map((view) => [view.title, ...worthLines(view).map((line) => `  ${line}`)]);
  return [head, ...restores, ...body].map((lines) => lines.join('\n')).join('\n\n');
}

function byPhase({ totals }: Report): ReportSection {
  return {
    title: 'By phase',
    note: 'Each request counts whole, with the context that it sent again, in the phase of the calls that it made.',
    rows: PHASES.map((phase) => {
      const tokens = totals.phases[phase];
      return { label: phase, detail: percent(tokens / totals.tokens), tokens, phases: { [phase]: tokens } };
    }),
  };
}

function byProject({ project, projects }: Report): ReportSection {
  const rows = projects.map((entry) =>
    spendingRow(
      entry.name,
      `${counted(entry.threads, 'thread')}, ${percent(entry.cached / entry.input)} cached`,
      entry,
    ),
  );
  return { title: 'By project', rows: project === null ? rows : [] };
}

function byTask(report: Report): ReportSection {
  const rows = report.tasks.slice(0, TASKS_SHOWN).map((task) => ({
    ...spendingRow(task.title, inProject(report, task.project, counted(task.requests, 'request')), task),
    source: { address: task.address, sessionPath: task.path },
  }));
  return { title: 'Costliest tasks', rows };
}

function hotSpots(report: Report): ReportSection {
  return {
    title: 'Hot spots',
    note: "The files and commands that added most to the context: the growth of the agent's count, shared out by length.",
    rows: report.hotSpots.map(({ type, name, uses, tokens, project }) => {
      return {
        label: name,
        detail: inProject(report, project, counted(uses, type === 'file' ? 'read' : 'run')),
        tokens,
      };
    }),
  };
}

function restores({ restores: { count, cached, uncached } }: Report): ReportSection {
  const detail = `estimate, ${counted(count, 'restore')}`;
  const rows = [
    { label: 'not cached', detail, tokens: uncached },
    { label: 'cached', detail, tokens: cached },
  ];
  return {
    title: 'Added by restores',
    note: 'A restored pack is sent with every request until the next compaction. These tokens are part of the totals.',
    rows: count > 0 ? rows : [],
  };
}

/** A compaction or handoff with no step after it is not measured, so having no figure does not mean there was none. */
function rereading({ rereading: { steps, compactions, handoffs } }: Report): ReportSection {
  const row = (label: string, { tokens, count }: typeof compactions, noun: string) =>
    count > 0 ? meanRow(label, tokens, count, noun) : { label, detail: 'no steps to measure yet', tokens: null };
  return {
    title: 'Re-reading',
    note: `Tokens spent in the next ${steps} steps on files that had been read before. The sessions differ, so the gap is no saving.`,
    rows: [
      row('after a compaction, restored or not', compactions, 'compaction'),
      row('after a handoff', handoffs, 'handoff'),
    ],
  };
}

function handoffCost({ handoffCost: { attempts, tokens } }: Report): ReportSection {
  return {
    title: "The handoff's own cost",
    note: 'The summary, the checks and the first turn. Only the first turn is also in the totals.',
    rows: [meanRow('for each handoff', tokens, attempts, 'attempt')],
  };
}

function lean(report: Report): ReportSection {
  return {
    title: 'Output tokens a turn, by lean communication',
    note: 'Output includes reasoning, code and commands. The turns differ, so the gap is no saving.',
    rows: report.lean.map(({ level, turns, output }) => meanRow(level, output, turns, 'turn')),
  };
}

function spendingRow(label: string, detail: string, { tokens, phases }: Spending): ReportRow {
  return { label, detail, tokens, phases };
}

function meanRow(label: string, total: number, count: number, noun: string): ReportRow {
  if (count === 0) return { label, detail: `no ${noun}s yet`, tokens: null };
  return { label, detail: `mean of ${counted(count, noun)}`, tokens: Math.round(total / count) };
}

function inProject(report: Report, project: string, detail: string): string {
  return report.project === null ? `${project}, ${detail}` : detail;
}

function percent(share: number): string {
  return `${Math.round(100 * (share || 0))}%`;
}
