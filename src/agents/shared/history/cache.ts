// What one process has read of a thread, for the next to start from. All of it can be made again from the log, so
// it is safe to delete, and whatever is missing, damaged or from another build counts as not there.
import fs from 'node:fs/promises';
import path from 'node:path';
import v8 from 'node:v8';
import { version } from '../../../../package.json';
import type { Address, SessionEvent } from '../../../core/history/events';
import { listFolder, writeFileAtomically } from '../../../support/files';
import { sha256 } from '../../../support/hash';
import { storePath } from '../../../support/locations';
import type { ReadMark } from './read-mark';
import type { Reading } from './reading';

/** Another build may read or mask differently. The bundler fills in the hash of the source. */
const FORMAT = `1 ${version} ${process.env.PACKEDIN_SOURCE_HASH ?? ''}`;
const STATE_FILE = 'reader';
const KEPT_FOR_MS = 14 * 24 * 60 * 60_000;

/** A run of events that no longer change, in a file that is named by its hash. */
export interface Block {
  hash: string;
  firstAddress: Address;
  lastAddress: Address;
  /** How many of the reading's known secrets it is sure not to hold. */
  secretsChecked: number;
}

export interface Progress {
  reading: Reading;
  blocks: Block[];
  mark: ReadMark;
}

/** A block is gone, damaged or out of date, so the thread must be read afresh. */
export class UnusableBlockError extends Error {}

export class HistoryCache {
  private readonly folder: string;
  /** Held weakly, so that a process that lives long does not grow with the history. */
  private readonly loaded = new Map<string, WeakRef<SessionEvent[]>>();

  constructor(threadId: string) {
    this.folder = storePath('histories', threadId);
  }

  async load(): Promise<Progress | undefined> {
    try {
      const saved = v8.deserialize(await fs.readFile(path.join(this.folder, STATE_FILE))) as [string, Progress];
      const [format, progress] = saved;
      return format === FORMAT ? progress : undefined;
    } catch {
      return undefined;
    }
  }

  async save(progress: Progress): Promise<void> {
    await writeFileAtomically(path.join(this.folder, STATE_FILE), v8.serialize([FORMAT, progress]));
  }

  async writeBlock(events: SessionEvent[], secretsChecked: number): Promise<Block> {
    const text = JSON.stringify(events);
    const hash = sha256(text);
    await writeFileAtomically(path.join(this.folder, hash), text);
    this.loaded.set(hash, new WeakRef(events));
    return { hash, firstAddress: events[0]?.address ?? '', lastAddress: events.at(-1)?.address ?? '', secretsChecked };
  }

  async readBlock({ hash }: Block): Promise<SessionEvent[]> {
    const known = this.loaded.get(hash)?.deref();
    if (known) return known;
    const bytes = await fs.readFile(path.join(this.folder, hash)).catch(() => undefined);
    if (!bytes || sha256(bytes) !== hash) throw new UnusableBlockError(`${this.folder} changed while it was read.`);
    // We wrote this, and the hash vouches for it.
    const events = JSON.parse(bytes.toString()) as SessionEvent[];
    this.loaded.set(hash, new WeakRef(events));
    return events;
  }

  /** Removes the blocks of an earlier reading, and the caches of threads that are no longer in use. */
  async sweep(blocks: Block[]): Promise<void> {
    const wanted = new Set(blocks.map(({ hash }) => hash));
    for (const name of await listFolder(this.folder))
      if (/^[\da-f]{64}$/.test(name) && !wanted.has(name)) await fs.rm(path.join(this.folder, name), { force: true });
    for (const name of await listFolder(path.dirname(this.folder))) {
      const other = path.join(path.dirname(this.folder), name);
      if (Date.now() - (await fs.stat(other)).mtimeMs > KEPT_FOR_MS)
        await fs.rm(other, { recursive: true, force: true });
    }
  }
}
