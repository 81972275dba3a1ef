import * as vscode from 'vscode';
import { describeError } from '../../../support/errors';
import { logError } from '../host/commands';
import type { Services } from '../host/services';
import { WorkerClient } from '../../../support/worker-client';
import type { GalleryTasks } from './gallery.worker';
import type { Choice, ShownPack } from '../../../features/gallery/current-pack';
import type { SharedModel } from '../../../features/gallery/views';

/** The one pack that the gallery and the viewer show. It follows the active session unless the user chose another. */
export class PackSelection implements vscode.Disposable {
  /** For what a person is waiting for, such as a page or a search. */
  readonly worker = new WorkerClient<GalleryTasks>('gallery');
  /** For what reads a whole session, so that it never holds up the other. */
  readonly slowWorker = new WorkerClient<GalleryTasks>('gallery');
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private shown: ShownPack | undefined;
  private choice: Choice = {};
  private threadId: string | undefined;
  private problem: string | null = null;
  private lookUp: Promise<void> | undefined;
  private packing: Promise<string> | undefined;

  constructor(private readonly services: Services) {
    const { session, storeChanged, context } = services;
    this.threadId = session.current?.threadId;
    const onSessionChange = () => {
      if (session.current?.threadId === this.threadId) return;
      this.threadId = session.current?.threadId;
      this.choose(undefined);
    };
    context.subscriptions.push(
      session.onDidChange(onSessionChange),
      storeChanged.event(() => this.invalidate()),
    );
  }

  /** The pack and the session that it is shown for, which may be the thread that came from it. */
  get source(): { packId?: string; sessionPath?: string } {
    const { shown } = this;
    return {
      packId: shown?.view.id,
      sessionPath: shown?.chosen ? shown.sessionPath : this.services.session.current?.path,
    };
  }

  /** Looks the pack up only when a view asks, so that a closed gallery costs nothing. */
  async model(): Promise<Omit<SharedModel, 'search'>> {
    const lookUp = (this.lookUp ??= this.findPack());
    await lookUp;
    if (this.lookUp !== lookUp) return this.model();
    return {
      pack: this.shown?.view ?? null,
      chosen: this.shown?.chosen ?? false,
      hasSession: this.threadId !== undefined,
      problem: this.problem,
      busy: this.packing ? 'Packing…' : null,
    };
  }

  choose(packId: string | undefined): void {
    this.choice = { chosenId: packId };
    this.invalidate();
  }

  /** Makes a draft with the settings and pins as they are now, and shows it. */
  async preview(sessionPath: string): Promise<void> {
    // One at a time, so that the last to be asked for is the one that stays.
    const build = () => vscode.commands.executeCommand<string>('packedin.refreshDraft', { sessionPath });
    const packing = (this.packing = Promise.resolve(this.packing).then(build, build));
    this.changed.fire();
    try {
      const [chosenId, { threadId }] = [await packing, this];
      const restoresSent = threadId === undefined ? undefined : await this.worker.run('countRestoresSent', threadId);
      this.choice = { chosenId, restoresSent };
    } finally {
      if (this.packing === packing) this.packing = undefined;
      this.invalidate();
    }
  }

  dispose(): void {
    for (const resource of [this.worker, this.slowWorker, this.changed]) resource.dispose();
  }

  private invalidate(): void {
    this.lookUp = undefined;
    this.changed.fire();
  }

  private findPack(): Promise<void> {
    const settle = (shown: ShownPack | undefined, problem: string | null) => {
      if (this.lookUp !== lookUp) return;
      this.shown = shown;
      this.problem = problem;
      if (!shown?.chosen) this.choice = {};
    };
    const lookUp = this.worker.run('findPackToShow', { threadId: this.threadId, ...this.choice }).then(
      (shown) => settle(shown, null),
      (error: unknown) => {
        logError(this.services, error);
        settle(undefined, describeError(error));
      },
    );
    return lookUp;
  }
}
