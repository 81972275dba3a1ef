import * as vscode from 'vscode';
import { readMeta } from '../../../agents/shared/sessions/log';
import { readSessionName } from '../../../agents/shared/sessions/name';
import type { SessionMeta } from '../../../core/history/model';
import { possiblyMeant } from '../../../features/watch/choose-active';
import type { TrackedSession } from '../../../features/watch/overview';
import { PackedInError } from '../../../support/errors';
import { asRecord, asString } from '../../../support/json';
import { withoutIcons } from '../offer';
import { describeSession } from '../sessions/items';
import type { SessionTracker } from './tracker';
import { ANY_AGENT } from '../../../agents/list';

export type NamedSession = SessionMeta & Pick<TrackedSession, 'title'>;

/**
 * The session that a command acts on: the one that its argument `{sessionPath}` names, or else the active one. A command
 * that would do harm in the wrong session gives a `question`, which is asked unless it is plain which one is meant.
 */
export async function targetSession(
  tracker: SessionTracker,
  argument: unknown,
  question?: string,
): Promise<NamedSession> {
  const sessionPath = asString(asRecord(argument).sessionPath);
  if (sessionPath !== undefined) {
    const meta = await readMeta(sessionPath);
    return { ...meta, title: tracker.find(meta.threadId)?.title ?? (await readSessionName(sessionPath)) };
  }
  await tracker.whenLoaded();
  const { current, front, inUse } = tracker;
  if (!current) {
    throw new PackedInError(
      'This workspace has no session.',
      `Start ${ANY_AGENT} in one of its folders, or run "PackedIn: Open Session File".`,
    );
  }
  const candidates = possiblyMeant({ current, front, inUse, isPinned: current.threadId === tracker.pinned?.threadId });
  if (!question || candidates.length === 1) return current;
  const items = candidates.map((session) => ({
    ...sessionChoice(session),
    description: session === front ? 'in the terminal in front' : undefined,
  }));
  const chosen = await vscode.window.showQuickPick(items, { placeHolder: question, matchOnDetail: true });
  if (!chosen) throw new vscode.CancellationError();
  return chosen.session;
}

/** A session as a row of a quick pick. */
export function sessionChoice(session: TrackedSession) {
  return { session, label: withoutIcons(session.title), detail: withoutIcons(describeSession(session)) };
}
