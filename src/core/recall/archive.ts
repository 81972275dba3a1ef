import { chunkEvents, type Chunk } from '../pack/chunks';
import type { SessionEvent } from '../history/events';
import { TextIndex } from '../../support/text-index';
import { LaterSteps } from './later-steps';

/** A sum of fractions that should come to 1 may fall just short. */
const ALL_TERMS = 0.999;

export interface RankedPassage extends Chunk {
  position: number;
  score: number;
  /** The share of the query's terms that it has. */
  coverage: number;
  /** It has every term of the query. */
  complete: boolean;
}

/** A history with its search index. Call `close` to free the index. */
export class Archive {
  private chunks: Chunk[];
  private later: LaterSteps | undefined;

  /** `index` must have been built from the chunks of these events. */
  constructor(
    public events: SessionEvent[],
    private index: TextIndex,
    readonly cwd: string | undefined,
  ) {
    this.chunks = chunkEvents(events);
  }

  /** A live session mostly just grows, and then only what is new is indexed. */
  async update(events: SessionEvent[]): Promise<void> {
    const chunks = chunkEvents(events);
    const texts = chunks.map(({ text }) => text);
    const hasOnlyGrown = this.chunks.every(({ text }, position) => text === texts[position]);
    if (hasOnlyGrown) {
      this.index.append(texts.slice(this.chunks.length), this.chunks.length);
    } else {
      this.index.close();
      this.index = await TextIndex.build(texts);
    }
    if (events.length !== this.events.length || !hasOnlyGrown) this.later = undefined;
    this.events = events;
    this.chunks = chunks;
  }

  /** Passages with any of the query's terms, best first. */
  rank(query: string): RankedPassage[] {
    return this.index
      .search(query)
      .flatMap(({ position, score, coverage }) => {
        const chunk = this.chunks[position];
        return chunk ? { ...chunk, position, coverage, score: score * coverage, complete: coverage > ALL_TERMS } : [];
      })
      .sort((one, other) => other.score - one.score);
  }

  laterSteps(): LaterSteps {
    return (this.later ??= new LaterSteps(this.events, this.cwd));
  }

  close(): void {
    this.index.close();
  }
}
