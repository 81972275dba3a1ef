// The blocks that a pack holds whatever else they would displace.
import { fetchedFor, lastResults } from '../../briefing/at-hand';
import type { WorkingState } from '../../briefing/derive';
import type { Focus } from '../../briefing/focus';
import { isErrorLine } from '../../history/outcomes';
import { isStampedLog } from '../../history/readable';
import { quotedParts } from '../../history/user-text';
import { absolutePath } from '../../work-tree/folders';
import { sizeOf, type Block, type Entry } from './model';

/** In characters. What lies beyond these competes with all other text. */
const MOST = { ofAResult: 45_000, ofEarlierPolls: 6000, given: 20_000 };
const ON_A_FILE = /(?:^|; )path: /;
const DOCUMENT = /\.(?:md|txt|rst|adoc)$/i;
const FILE_NAME = /(?<![\p{L}\p{N}_.-])[\p{L}\p{N}_.-]+\.\w+/gu;

type History = Pick<WorkingState, 'events' | 'steps' | 'cwd'>;

/** The last results, the latest first, with what the same commands printed before. */
export function lastResultBlocks(ranked: Block[], history: History): Block[] {
  const blocks = ranked.filter(({ entry }) => entry.part !== 'conversation');
  const chosen = lastResults(history)
    .reverse()
    .flatMap((event) => {
      const reads = history.steps.filter(
        (step) => step.outputAddresses.includes(event.address) && step.reads.length > 0,
      );
      // A line that is read again may keep the source that first gave it.
      const times = [history.events.lastIndexOf(event), ...reads.map(({ position }) => position)];
      const own = blocks.filter(({ entry, lines }) =>
        lines.some(({ source, seenAt }) => source.address === event.address || (entry.file && times.includes(seenAt))),
      );
      const polled = new Set(own.flatMap(({ entry }) => (entry.file ? [] : entry)));
      const printed = tellingFirst([...polled].flatMap((entry) => entry.blocks));
      const latest = [...printed.filter((block) => own.includes(block)), ...own.filter(({ entry }) => entry.file)];
      const earlier = printed.filter((block) => !own.includes(block));
      return [...within(latest, MOST.ofAResult), ...within(earlier, MOST.ofEarlierPolls)];
    });
  return [...new Set(chosen)];
}

/** What the present request pasted, named or had fetched. Comments on files come first, and then the latest. */
export function givenBlocks(entries: Entry[], { steps, cwd }: History, focus: Focus, held: Set<Block>): Block[] {
  const fetches = new Map(fetchedFor(focus, steps).map((step) => [step.outputAddresses[0], step]));
  // Code that is being edited is ranked by where the edits are. A plan stays the task while its steps are ticked off.
  const isNamed = ({ file }: Entry) =>
    file?.paths.some((path) => (file.editedAt === undefined || DOCUMENT.test(path)) && isNamedIn(focus, path, cwd));
  const isRequest = ({ event }: Entry) => focus.requests.some((request) => request.event === event);
  const isReview = ({ blocks }: Entry) => blocks.some(({ lines }) => lines.some(({ text }) => ON_A_FILE.test(text)));
  const fetched = entries.filter(({ address, file }) => !file && fetches.has(address)).reverse();
  const sources = new Set([
    ...entries.filter((entry) => isRequest(entry) || isNamed(entry)),
    ...fetched.filter(isReview),
    ...fetched,
  ]);
  const wanted = [...sources].map(({ address, blocks, file }) => {
    const isLog = !file && isStampedLog(fetches.get(address)?.output ?? '');
    const open = blocks.filter((block) => block.kind !== 'message' && !held.has(block));
    return isLog ? open.filter(hasError).reverse() : file && blocks[0]?.kind === 'bulk' ? tellingFirst(open) : open;
  });
  // Each gets its opening before any gets the rest, so that one long answer cannot shut out the others.
  const openings = wanted.flatMap((blocks) => within(blocks, MOST.given / 2 / wanted.length));
  return within([...new Set([...openings, ...wanted.flat()])], MOST.given);
}

/** An editor attaches a file by its full path, and lists the open tabs, which are no part of the task, by short ones. */
function isNamedIn({ requests }: Focus, path: string, cwd: string | undefined): boolean {
  const name = path.split(/[\\/]/).at(-1) ?? path;
  return requests.some(
    ({ typed, event }) =>
      (typed.includes(name) && (name.includes(' ') || typed.match(FILE_NAME)?.some((word) => word === name))) ||
      quotedParts(event).some(({ from, text }) => from === 'editor' && text.includes(absolutePath(path, cwd))),
  );
}

/** Where not all of an output fits, its end, its start and its errors say the most. */
function tellingFirst(blocks: Block[]): Block[] {
  const fromEnd = blocks.toReversed();
  return [...new Set([...fromEnd.slice(0, 1), ...blocks.slice(0, 1), ...fromEnd.filter(hasError), ...fromEnd])];
}

function hasError({ lines }: Block): boolean {
  return lines.some(({ text }) => isErrorLine(text));
}

function within(blocks: Block[], characters: number): Block[] {
  let left = characters;
  return blocks.filter((block) => (left -= sizeOf(block)) >= 0);
}
