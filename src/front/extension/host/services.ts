import type * as vscode from 'vscode';
import type { SessionSummary } from '../../../core/history/model';

/** The session that this window follows. */
export interface ActiveSession {
  readonly current: SessionSummary | undefined;
  /** Fires when another session becomes the active one, and when the active one's log grows. */
  readonly onDidChange: vscode.Event<void>;
  /** Fires when a turn ends in any of the workspace's sessions. */
  readonly onDidEndTurn: vscode.Event<SessionSummary>;
}

/** What every feature of the extension is given. */
export interface Services {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly session: ActiveSession;
  /** Fired by whoever adds or removes a pack, a pin or a checkpoint, so that the views that show them refresh. */
  readonly storeChanged: vscode.EventEmitter<void>;
}
