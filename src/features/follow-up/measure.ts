// What the agent did after a compaction, line by line. The same rules hold with a restore and without one.
import { sessionProfile } from '../../agents/list';
import { wentThrough } from '../../core/history/changes';
import type { SessionEvent } from '../../core/history/events';
import type { Session } from '../../core/history/model';
import { linesOf } from '../../core/history/patches';
import { deriveSteps, type Step } from '../../core/history/steps';
import type { FollowUp } from './model';

const CHARACTERS_PER_TOKEN = 3.5;
/** More than a window holds. A line that was last seen earlier was lost to an earlier compaction. */
export const EVENTS_LOOKED_BACK = 2000;
/** With fewer letters a line, such as `return nil`, stands all over and goes with the line above it. */
const FEWEST_LETTERS = 12;

/** What a restore sent. */
export interface Sent {
  tokens: number;
  /** The briefing and the text of the pages. */
  text: string;
  /** How much of that is the files on the pages. */
  fileCharacters: number;
  isMap: boolean;
}

/** Follows the compaction at this position among the events, up to the next. */
export function followCompaction(session: Session, position: number, sent?: Sent): FollowUp {
  const { events, settings } = session;
  const next = events.findIndex(({ kind }, index) => index > position && kind === 'compaction');
  const end = next < 0 ? events.length : next;
  const start = Math.max(0, position - EVENTS_LOOKED_BACK);
  const tally = new Tally(events.slice(start, position), new Set(keysOf(sent?.text ?? '')));
  const stretch = events.slice(position, end);
  const steps = deriveSteps(stretch, settings.cwd);
  for (const [index, event] of stretch.entries()) {
    if (event.kind === 'call') for (const step of steps) if (step.position === index) tally.addEdit(step);
    if (event.kind === 'output') tally.addOutput(event, steps);
  }
  const requests = requestsAfter(session, position, end);
  const { edits, failedEdits, editsFromPack } = tally;
  const { textPrice } = sessionProfile(session);
  const tokensOf = (characters: number) => Math.round((characters / CHARACTERS_PER_TOKEN) * textPrice);
  return {
    address: stretch[0]?.address ?? '',
    time: stretch[0]?.time,
    isOver: next >= 0,
    requests: requests.length,
    edits,
    failedEdits,
    readAgain: tokensOf(tally.charactersAgain),
    restore: sent && {
      tokens: sent.tokens,
      requests: requests.filter(({ holdsPack }) => holdsPack).length,
      editsFromPack,
      heldAgain: tokensOf(tally.charactersHeld),
      fileTokens: tokensOf(sent.fileCharacters),
      isMap: sent.isMap,
    },
  };
}

/** A compaction's own request has its address, and carries the context from before it. */
function requestsAfter({ events, usage }: Session, position: number, end: number): Session['usage'] {
  const [own, next] = [events[position]?.address, events[end]?.address];
  return usage.filter(
    ({ eventCount, address, inputTokens }) =>
      inputTokens > 0 && eventCount > position && address !== own && (eventCount <= end || address === next),
  );
}

class Tally {
  edits = 0;
  failedEdits = 0;
  editsFromPack = 0;
  charactersAgain = 0;
  charactersHeld = 0;
  private readonly known: Set<string>;
  /** Shown or written since the compaction. To read such a line once more is not the compaction's doing. */
  private readonly fresh = new Set<string>();

  constructor(
    before: SessionEvent[],
    private readonly held: Set<string>,
  ) {
    const written = (event: SessionEvent) =>
      event.kind === 'call' ? event.actions.flatMap((action) => (action.type === 'patch' ? action.files : [])) : [];
    this.known = new Set([
      ...before.flatMap(({ kind, text }) => (kind === 'call' || kind === 'output' ? keysOf(text) : [])),
      // In a script, a patch is one string.
      ...before.flatMap(written).flatMap(({ hunks }) => keysOf(linesOf(hunks, 'added').join('\n'))),
    ]);
  }

  addEdit(step: Step): void {
    if (step.patches.length === 0 || step.status === 'unanswered' || step.stopped) return;
    this.edits++;
    if (!wentThrough(step)) {
      this.failedEdits++;
      return;
    }
    const hunks = step.patches.flatMap((patch) => patch.hunks);
    const old = keysOf([...linesOf(hunks, 'kept'), ...linesOf(hunks, 'removed')].join('\n'));
    const unread = old.filter((key) => !this.fresh.has(key));
    if (unread.length > 0 && old.every((key) => this.held.has(key)) && unread.length * 2 > old.length)
      this.editsFromPack++;
    for (const key of keysOf(linesOf(hunks, 'added').join('\n'))) this.fresh.add(key);
  }

  addOutput({ address, text }: SessionEvent, steps: Step[]): void {
    // What the agent's program attaches by itself has no call of its own, and the model did not ask for it.
    const asked = steps.filter((step) => step.outputAddresses.includes(address) && step.address !== address);
    const isReading = asked.some(isRead);
    let above: 'held' | 'lacked' | undefined;
    const lines = text.split('\n').map((line) => ({ line, key: keyOf(line) }));
    for (const { line, key } of isReading ? lines : []) {
      if (key) above = this.kindOf(key);
      if (above) this.charactersAgain += line.length + 1;
      if (above === 'held') this.charactersHeld += line.length + 1;
    }
    // A search shows a line after its file's name.
    for (const { line, key } of lines) this.fresh.add(key).add(keyOf(line.replace(/^[\w./\\-]+[:-]\d+[:-]/, '')));
  }

  private kindOf(key: string): 'held' | 'lacked' | undefined {
    if (this.fresh.has(key)) return undefined;
    return this.held.has(key) ? 'held' : this.known.has(key) ? 'lacked' : undefined;
  }
}

function isRead({ reads, action }: Step): boolean {
  return reads.length > 0 || (action.type === 'tool' && action.own === 'recall');
}

/** Letters alone, so that neither a line's number nor a patch's sign makes it another line. */
function keyOf(line: string): string {
  const letters = line.replace(/\P{L}+/gu, '');
  return letters.length < FEWEST_LETTERS ? '' : letters;
}

function keysOf(text: string): string[] {
  return text.split('\n').map(keyOf).filter(Boolean);
}
