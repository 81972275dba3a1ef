import * as vscode from 'vscode';
import { findProjectRoot, libraryPath } from '../../../features/library/layout';
import type { Mod } from '../../../features/library/model';
import { describeError } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import { logError, plainMessage } from '../host/commands';
import { readEditorProxy } from '../host/proxy';
import type { Services } from '../host/services';
import { WorkerClient } from '../../../support/worker-client';
import type { TaskContext } from '../../../support/worker-server';
import type { LibraryTasks } from './library.worker';
import { SourceWatcher } from '../../../features/library/source-watcher';

/** Copying a folder into the inbox is many changes, which should come to one update. */
const SETTLE_MS = 500;

/** The libraries of the workspace's projects, kept up to date in a worker. */
export class Libraries implements vscode.Disposable {
  readonly worker = new WorkerClient<LibraryTasks>('library');
  /** By project root. */
  mods = new Map<string, Mod[]>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly statusChanged = new vscode.EventEmitter<string | undefined>();
  /** What is being done, or why the last update did not finish. */
  readonly onDidChangeStatus = this.statusChanged.event;
  private readonly watcher = new SourceWatcher(
    () => this.scheduleUpdate(),
    (error) => logError(this.services, error),
  );
  private cancellation = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private updateIsQueued = false;
  private disposed = false;

  constructor(private readonly services: Services) {}

  async roots(): Promise<string[]> {
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    return [...new Set(await Promise.all(folders.map(({ uri }) => findProjectRoot(uri.fsPath))))];
  }

  /** Learns local changes soon. It never fetches, and its failures go to the view and not to a notification. */
  scheduleUpdate(): void {
    clearTimeout(this.timer);
    if (!vscode.workspace.isTrusted || this.updateIsQueued) return;
    this.timer = setTimeout(() => {
      this.updateIsQueued = true;
      this.enqueue(async (context) => {
        this.updateIsQueued = false;
        for (const root of await this.rootsWithLibrary()) await this.worker.run('update', { root }, context);
      }).catch((error: unknown) => logError(this.services, error));
    }, SETTLE_MS);
  }

  /** Runs work that the user asked for, under a notification that can cancel it. */
  async runWithProgress<Result>(title: string, work: (context: TaskContext) => Promise<Result>): Promise<Result> {
    const options = { location: vscode.ProgressLocation.Notification, title: plainMessage(title), cancellable: true };
    return vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => this.cancel());
      const throughProxy = async (context: TaskContext) => {
        await this.worker.run('useEditorProxy', readEditorProxy());
        return work(context);
      };
      return this.enqueue(throughProxy, (message) => progress.report({ message: plainMessage(message) }));
    });
  }

  /** Waits for the updates that have begun. */
  async settled(): Promise<void> {
    await this.queue;
  }

  /** Cancels the work in hand and all that waits for it. */
  cancel(): void {
    clearTimeout(this.timer);
    this.cancellation.abort();
    this.cancellation = new AbortController();
  }

  dispose(): void {
    this.disposed = true;
    this.cancel();
    for (const owned of [this.watcher, this.worker, this.changed, this.statusChanged]) owned.dispose();
  }

  private enqueue<Result>(work: (context: TaskContext) => Promise<Result>, onProgress?: (message: string) => void) {
    const { signal } = this.cancellation;
    const report = (message: string) => {
      this.setStatus(message, true);
      onProgress?.(message);
    };
    const run = async () => {
      let outcome: string | undefined;
      try {
        return await work({ signal, report });
      } catch (error) {
        // What the user asked for fails in a notification, which they can dismiss. The view's message would stay.
        if (signal.aborted) outcome = 'The update was cancelled. What it had read is kept.';
        else if (!onProgress) outcome = describeError(error);
        throw error;
      } finally {
        this.setStatus(outcome, false);
        if (!this.disposed) await this.reload();
      }
    };
    const result = this.queue.then(() => vscode.window.withProgress({ location: { viewId: 'packedin.library' } }, run));
    this.queue = result.catch(() => undefined);
    return result;
  }

  private setStatus(status: string | undefined, busy: boolean): void {
    void vscode.commands.executeCommand('setContext', 'packedin.libraryBusy', busy);
    this.statusChanged.fire(status);
  }

  private async reload(): Promise<void> {
    const mods = new Map<string, Mod[]>();
    for (const root of await this.rootsWithLibrary()) mods.set(root, await this.worker.run('mods', root));
    const roots = await this.roots();
    if (this.disposed) return;
    this.watcher.watch(roots, mods);
    if (JSON.stringify([...mods]) === JSON.stringify([...this.mods])) return;
    this.mods = mods;
    this.changed.fire();
  }

  /** A project without a library never starts the worker. One whose library was just deleted needs a last update. */
  private async rootsWithLibrary(): Promise<string[]> {
    const roots: string[] = [];
    for (const root of await this.roots()) {
      if (this.mods.has(root) || (await pathExists(libraryPath(root)))) roots.push(root);
    }
    return roots;
  }
}
