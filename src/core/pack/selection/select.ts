import type { Block, Entry, Line } from './model';
import { ShownPassages } from './repeats';

const MISSES_BEFORE_GIVING_UP = 200;
/** Where room is short: how much of it may be gone after the newest messages, the required blocks and more messages. */
const SHARES = { newestMessages: 0.2, required: 0.7, messages: 0.75 };
/** These stand for a heading and for the mark of a gap, when they are costed. */
const HEADING_SAMPLE = '@a1234 agent: ';
const GAP_SAMPLE = '[… 12 lines]';

export interface Selection {
  blocks: Set<Block>;
  /** Lines that are left out because an entry on the pages has them. */
  repeats: Map<Line, Entry>;
  /** No candidate was left out but repeats. */
  isComplete: boolean;
}

export interface Candidates {
  /** The last results and what the request was given to work from. */
  required: Block[];
  messages: Block[];
  others: Block[];
}

export interface SelectionLimits {
  tokens: number;
  lineCost: (text: string) => number;
}

/** Takes blocks in the order given while they fit. Each is charged only for what is not shown already. */
export function selectBlocks(
  { required, messages, others }: Candidates,
  { tokens, lineCost }: SelectionLimits,
): Selection {
  const [taken, opened, shown] = [new Set<Block>(), new Set<Entry>(), new ShownPassages()];
  let [left, misses] = [tokens, 0];
  const take = (block: Block, reserved: number) => {
    const { entry, lines } = block;
    const repeats = shown.repeatsIn(block);
    const texts = lines.filter((line) => !repeats.has(line)).map(({ text }) => text);
    const heading = opened.has(entry) ? GAP_SAMPLE : HEADING_SAMPLE + (entry.title ?? entry.file?.paths.join() ?? '');
    const cost = texts.length === 0 ? 0 : [heading, ...texts].reduce((total, text) => total + lineCost(text), 0);
    if (cost > left - reserved) return false;
    left -= cost;
    taken.add(block);
    if (cost > 0) opened.add(entry);
    shown.add(block);
    return true;
  };
  const fill = (blocks: Block[], share: number) => {
    misses = 0;
    for (const block of blocks) {
      if (!taken.has(block) && !take(block, tokens * (1 - share)) && ++misses >= MISSES_BEFORE_GIVING_UP) return;
    }
  };
  const isReplaced = ({ kind }: Block) => kind === 'replaced';
  fill(messages, SHARES.newestMessages);
  fill(required, SHARES.required);
  fill(messages, SHARES.messages);
  fill([...required, ...others.filter((block) => !isReplaced(block))], 1);
  fill([...messages, ...others.filter(isReplaced)], 1);
  const isComplete = [required, messages, others].every((blocks) => blocks.every((block) => taken.has(block)));
  return { blocks: taken, repeats: findRepeats([...taken]), isComplete };
}

/** Text that both a file and an output have is shown in the file, whichever was taken first. */
function findRepeats(blocks: Block[]): Selection['repeats'] {
  const shown = new ShownPassages();
  const repeats: Selection['repeats'] = new Map();
  const isFile = ({ entry: { file } }: Block) => Number(file !== undefined && !file.isMixed);
  for (const block of blocks.sort((one, other) => isFile(other) - isFile(one))) {
    for (const [line, holder] of shown.repeatsIn(block)) repeats.set(line, holder);
    shown.add(block);
  }
  return repeats;
}
