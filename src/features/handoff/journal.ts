import { randomBytes } from 'node:crypto';
import { agentOf } from '../../agents/list';
import type { TokenUsage } from '../../agents/shared/threads/answer';
import type { SessionMeta } from '../../core/history/model';
import type { HandoffHooks, HandoffProgress, HandoffRecord } from './model';
import { deleteRecord, saveRecord } from './records';

/** Keeps one handoff's record, and tells the caller what is happening. */
export class Journal {
  readonly record: HandoffRecord;
  private step: HandoffProgress['step'] = 'waiting';
  private saved = false;

  constructor(
    source: SessionMeta,
    readonly sessionName: string,
    private readonly hooks: HandoffHooks,
    target = agentOf(source),
  ) {
    const startedAt = new Date().toISOString();
    this.record = {
      // Sorting by id sorts by time.
      id: `${startedAt.replace(/\D/g, '')}-${randomBytes(3).toString('hex')}`,
      startedAt,
      status: 'running',
      source: { threadId: source.threadId, path: source.path, bytes: 0 },
      agent: target.id,
      home: target.home(),
      cwd: source.cwd,
      openThreadIds: [],
      acks: [],
      earlierAcks: [],
      spent: [],
      warnings: [],
    };
  }

  get signal(): AbortSignal | undefined {
    return this.hooks.signal;
  }

  /** Announces a step, unless the handoff has been cancelled. */
  begin(step: HandoffProgress['step'], message: string): void {
    this.step = step;
    this.hooks.onProgress?.({ step, session: this.sessionName, message });
    this.signal?.throwIfAborted();
  }

  /** Says more about the step under way. */
  report(message: string): void {
    this.hooks.onProgress?.({ step: this.step, session: this.sessionName, message });
  }

  warn(message: string): void {
    if (this.record.warnings.includes(message)) return;
    this.record.warnings.push(message);
    this.hooks.onProgress?.({ step: this.step, session: this.sessionName, message, warning: true });
  }

  /** Called before the first call to the model, which costs tokens even if this process is stopped during it. */
  noteCall(): Promise<void> {
    return saveRecord(this.record);
  }

  async spend(purpose: string, usage: TokenUsage): Promise<void> {
    this.record.spent.push({ purpose, ...usage });
    await this.save();
  }

  /** Called before anything is written to a thread, so that a later run can find it after a crash. */
  async noteOpenThread(threadId: string): Promise<void> {
    this.record.openThreadIds.push(threadId);
    await this.save();
  }

  /** The thread stays open unless this is on disk: otherwise the next run would archive it under the user. */
  async succeed(): Promise<void> {
    const success = { status: 'done' as const, finishedAt: new Date().toISOString(), openThreadIds: [] };
    await saveRecord({ ...this.record, ...success });
    Object.assign(this.record, success);
  }

  /** A handoff that ended before it spent or wrote anything leaves no record. */
  async end(status: 'failed' | 'cancelled', error?: string): Promise<void> {
    Object.assign(this.record, { status, error, thread: undefined, finishedAt: new Date().toISOString() });
    await (this.saved ? this.save() : deleteRecord(this.record));
  }

  async save(): Promise<void> {
    await saveRecord(this.record);
    this.saved = true;
  }
}
