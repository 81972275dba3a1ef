import type * as vscode from 'vscode';
import type { HandoffRequest } from '../../../features/handoff/model';

const STORED_KEY = 'handoffsUnderWay';

export interface StartedHandoff extends Pick<HandoffRequest, 'sessionPath' | 'to' | 'carryOn' | 'accept'> {
  threadId: string;
}

/** This window's handoffs. A reload ends their worker, so they are kept where the next window finds them. */
export class HandoffsUnderWay implements vscode.Disposable {
  private readonly started = new Map<string, StartedHandoff>();
  private readonly interrupted: StartedHandoff[];
  private isClosing = false;

  constructor(private readonly state: vscode.Memento) {
    this.interrupted = state.get<StartedHandoff[]>(STORED_KEY, []);
  }

  has(threadId: string): boolean {
    return this.started.has(threadId);
  }

  async during<Result>(handoff: StartedHandoff, work: () => Promise<Result>): Promise<Result> {
    this.started.set(handoff.threadId, handoff);
    try {
      await this.store();
      return await work();
    } finally {
      this.started.delete(handoff.threadId);
      await this.store();
    }
  }

  /** Gives, once, those that were under way when the window was last closed or reloaded. */
  async takeInterrupted(): Promise<StartedHandoff[]> {
    const interrupted = this.interrupted.splice(0);
    if (interrupted.length > 0) await this.store();
    return interrupted;
  }

  dispose(): void {
    this.isClosing = true;
  }

  private async store(): Promise<void> {
    if (!this.isClosing) await this.state.update(STORED_KEY, [...this.started.values()]);
  }
}
