import path from 'node:path';
import * as vscode from 'vscode';
import { citedPath, libraryPath } from '../../library/layout';
import type { Mod } from '../../library/model';

/** An update's own output. Its manifest is left out of this list: that is how one by another process is noticed. */
const OUTPUT = /^mods\/[^/]+\/(?:processed|notes|summaries|indices)(?:\/|$)/;
const NEVER_LEARNED = /(?:^|\/)(?:\.[^/]|node_modules\/)/;

/** Watches each library's folder and whatever its references name, wherever that is. */
export class SourceWatcher implements vscode.Disposable {
  private readonly watchers = new Map<string, vscode.Disposable>();

  constructor(private readonly onChange: () => void) {}

  watch(roots: string[], mods: Map<string, Mod[]>): void {
    const referenced = [...mods.values()].flat().flatMap((mod) => mod.watched);
    const wanted = new Set([...roots.map((root) => libraryPath(root)), ...referenced]);
    for (const [target, watcher] of this.watchers) {
      if (wanted.has(target)) continue;
      watcher.dispose();
      this.watchers.delete(target);
    }
    for (const target of wanted) if (!this.watchers.has(target)) this.watchers.set(target, this.watchPath(target));
  }

  dispose(): void {
    this.watch([], new Map());
  }

  /** The target may be a file, a folder or not there yet, so both its own name and all below it are watched. */
  private watchPath(target: string): vscode.Disposable {
    const listener = ({ fsPath }: vscode.Uri) => {
      const changed = citedPath(target, fsPath);
      if (!path.isAbsolute(changed) && !OUTPUT.test(changed) && !NEVER_LEARNED.test(changed)) this.onChange();
    };
    const patterns = [
      new vscode.RelativePattern(vscode.Uri.file(path.dirname(target)), '*'),
      new vscode.RelativePattern(vscode.Uri.file(target), '**'),
    ];
    return vscode.Disposable.from(
      ...patterns.flatMap((pattern) => {
        const watcher = vscode.workspace.createFileSystemWatcher(pattern);
        return [watcher, watcher.onDidCreate(listener), watcher.onDidChange(listener), watcher.onDidDelete(listener)];
      }),
    );
  }
}
