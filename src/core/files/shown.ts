// Finds the text of files in what the agent's commands printed.
import type { CallEvent, OutputEvent, Span } from '../history/events';
import { isFileComplaint } from '../history/changes';
import type { Step } from '../history/steps';
import type { Fragment } from './model';
import { OutputSplitter, printersOf, withoutNumber, type Printer, type ReadText, type Witness } from './split-output';

/** Text of one file, or of several that could not be told apart. */
export interface ShownText extends Pick<ReadText, 'paths' | 'isMixed'> {
  fragment: Fragment;
}

/** Where a script does not say which command printed what, its steps are given together. */
export function findShownText(steps: Step[], call: CallEvent, output: OutputEvent, witness: Witness): ShownText[] {
  const [step] = steps;
  const result = step && output.results[call.actions.indexOf(step.action)];
  if (!step || !result || steps.every(({ reads }) => reads.length === 0)) return [];
  if (step.status === 'failed' && (step.exitCode === undefined || (step.isSingle && step.reads.length === 1)))
    return [];
  const [start, end]: Span = result.span ?? [0, output.text.length];
  const lines = output.text.slice(start, end).split('\n');
  const lineAt = (offset: number) => output.text.slice(0, offset).split('\n').length;
  const firstLine = lineAt(start);
  const cuts = (result.cuts ?? []).map(([offset]) => lineAt(offset) - firstLine);
  const complaints = lines.filter(isFileComplaint);
  const printers = steps.flatMap(({ parts }) => parts.flatMap(printersOf)).map((one) => unlessRefused(one, complaints));
  // A script may print words of its own around each command's output, and one that still runs has not printed it all.
  const around = (printer: Printer): Printer[] => (result.span ? [printer] : ['other', printer]);
  const isOpen = !result.span || result.status === 'running' || step.outputAddresses.length > 1;
  const all = [...printers.flatMap(around), ...(isOpen ? ['other' as const] : [])];
  return new OutputSplitter(lines, witness)
    .split(all, cuts)
    .map(({ paths, isMixed, from, slack, numbered, ...stretch }) => {
      const shown = lines.slice(stretch.start, stretch.end).map((text, index) => ({
        text: numbered || isMixed ? withoutNumber(text) : text,
        source: { address: output.address, line: firstLine + stretch.start + index },
        seenAt: step.position,
      }));
      return { paths, isMixed, fragment: { lines: shown, start: from, isExact: from !== undefined, slack } };
    });
}

function unlessRefused(printer: Printer, complaints: string[]): Printer {
  const name = typeof printer === 'object' && 'read' in printer ? printer.read.path.split(/[\\/]/).at(-1) : undefined;
  const complaint = name && complaints.find((line) => line.includes(name));
  return complaint ? { prints: [complaint] } : printer;
}
