/** A prompt is seen within seconds, so only the last few changes of terminal matter. */
const REMEMBERED_CHANGES = 20;

/** The threads of a chain share a title, so each later terminal gets a higher number than any that is open. */
export function terminalName(title: string, openNames: string[]): string {
  const numbers = openNames
    .filter((name) => name.startsWith(title))
    .map((name) => (name === title ? 1 : Number(/^ \((\d+)\)$/.exec(name.slice(title.length))?.[1] ?? 0)));
  const highest = Math.max(0, ...numbers);
  return highest === 0 ? title : `${title} (${highest + 1})`;
}

/**
 * Which thread each terminal shows. Codex does not say, and in its daemon no process belongs to one thread. So a
 * terminal is linked to the thread that it was started with, and then to any that gets a prompt while it has the keyboard.
 */
export class TerminalLinks<Terminal> {
  private readonly threads = new Map<Terminal, string>();
  private readonly left = new Set<string>();
  private inFront: { sinceMs: number; terminal: Terminal | undefined }[] = [];

  threadIn(terminal: Terminal | undefined): string | undefined {
    return terminal && this.threads.get(terminal);
  }

  terminalOf(threadId: string): Terminal | undefined {
    return [...this.threads].find(([, shown]) => shown === threadId)?.[0];
  }

  /** Whether a thread has a terminal, had one and lost it, or was never seen in one. */
  placeOf(threadId: string): 'open' | 'left' | 'unknown' {
    if (this.terminalOf(threadId)) return 'open';
    return this.left.has(threadId) ? 'left' : 'unknown';
  }

  /** Without a thread, the terminal shows none any more. */
  link(terminal: Terminal, threadId: string | undefined): void {
    const earlier = this.threads.get(terminal);
    if (earlier) this.left.add(earlier);
    if (threadId) this.threads.set(terminal, threadId);
    else this.threads.delete(terminal);
  }

  /** Without a terminal, none can have the keyboard, as when the user is in another window. */
  noteInFront(terminal: Terminal | undefined, sinceMs: number): void {
    if (this.inFront.at(-1)?.terminal === terminal) return;
    this.inFront = [...this.inFront.slice(-REMEMBERED_CHANGES), { sinceMs, terminal }];
  }

  /** Where a prompt was typed. One that was queued is recorded much later, so a thread keeps a terminal that it has. */
  terminalOfPrompt(threadId: string, promptedMs: number): Terminal | undefined {
    return this.terminalOf(threadId) ?? this.inFront.findLast(({ sinceMs }) => sinceMs <= promptedMs)?.terminal;
  }
}
