// The gist of what the present request was given to work from. The text itself is in the history.
import { oneLine } from '../../../support/text';
import { isStampedLog, readable } from '../../history/readable';
import { fetchedFor } from '../at-hand';
import type { Part } from '../part';

const MOST_SOURCES = 4;
const MOST_COMMENTS = 6;
const LONGEST_SOURCE = 80;
const LONGEST_GIST = 140;
const TITLE = /(?:^|; )title:\s(.+?)(?:; \w+: |$)/gm;

export const GIVEN: Part = {
  id: 'given',
  title: 'Fetched for the current request',
  origin: 'observed',
  write(sheet, { focus, steps }) {
    const sources = fetchedFor(focus, steps)
      .reverse()
      .map((step) => ({ step, ...readable(step.output ?? '', { fetched: true }) }));
    const lines = sources.map(({ step: { action, text, output = '', printedAt }, lines: read }) => {
      const name = oneLine(action.type === 'command' ? action.command : text, LONGEST_SOURCE);
      const gist = gistOf(read.flat(), isStampedLog(output));
      return `- ${name} (${printedAt})${gist ? `: "${oneLine(gist, LONGEST_GIST)}"` : ''}`;
    });
    sheet.list('Latest first:', lines, { share: 0.5, most: MOST_SOURCES });
    const comments = new Set(sources.flatMap((source) => source.comments.toReversed().map((gist) => `- ${gist}`)));
    sheet.list('Comments on files, which may have been dealt with since:', [...comments], { most: MOST_COMMENTS });
  },
};

/** A log's first error, or the title of an issue or a pull request. */
function gistOf(lines: string[], isLog: boolean): string | undefined {
  if (isLog) return lines.find((line) => /^(?:error|fatal|panic|FAIL)|^##\[error\]|\bpanicked at\b/i.test(line.trim()));
  const titles = new Set([...lines.join('\n').matchAll(TITLE)].map(([, title]) => title));
  // A list has many, and is about none of them.
  return titles.size === 1 ? [...titles][0] : undefined;
}
