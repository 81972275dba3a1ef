import * as vscode from 'vscode';
import type { PinView } from '../../../features/gallery/views';
import { logError } from '../host/commands';
import type { Services } from '../host/services';
import { offer } from '../offer';
import type { WorkerClient } from '../../../support/worker-client';
import type { PinSubject } from '../../../features/transcript/pin-tasks';
import type { HistorySource } from '../../../features/transcript/source';
import type { TranscriptTasks } from './transcript.worker';

/** The events and notes that stay as text in every later pack of a chain. */
export class Pins implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly services: Services,
    private readonly worker: WorkerClient<TranscriptTasks>,
  ) {}

  list(source: HistorySource): Promise<PinView[]> {
    return this.worker.run('readPins', source);
  }

  async add(source: HistorySource, subject: PinSubject): Promise<void> {
    await this.worker.run('pin', { source, subject });
    this.announce();
    const warning = await this.worker
      .run('warnOfPins', source)
      .catch((error: unknown) => logError(this.services, error));
    if (warning) offer(this.services, 'warning', warning);
  }

  async remove(source: HistorySource, id: string): Promise<void> {
    await this.worker.run('unpin', { source, id });
    this.announce();
  }

  dispose(): void {
    this.changed.dispose();
  }

  private announce(): void {
    this.changed.fire();
    this.services.storeChanged.fire();
  }
}
