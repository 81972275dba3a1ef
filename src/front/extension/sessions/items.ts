// Tooltips here are plain strings, which VS Code never reads as Markdown.
import * as vscode from 'vscode';
import { counted, formatNumber, oneLine } from '../../../support/text';
import { describeCheck, explainRestore } from '../../../features/restore/records';
import { isSample } from '../../../features/sample/is-sample';
import type { CheckpointSummary, PackSummary, TrackedSession } from '../../../features/watch/overview';
import { currentRestore, describeFate, describeRoom } from '../../../features/watch/standing';
import { agentOf } from '../../../agents/list';

const TOOLTIP_LINE_LENGTH = 400;

const CLIENTS: Record<TrackedSession['client'], string> = {
  terminal: 'in a terminal',
  exec: 'by a script',
  app: 'in its app or extension',
  packedin: 'by a handoff',
  subagent: 'by another agent',
};

const AUTHORS: Record<CheckpointSummary['author'], string> = {
  agent: 'by the agent',
  user: 'by you',
  automatic: 'before a compaction',
};

export function sessionItem(
  session: TrackedSession,
  state: { isActive: boolean; isPinned: boolean; isOpen: boolean },
): vscode.TreeItem {
  const icons = {
    beaker: isSample(session),
    pinned: state.isPinned,
    history: session.successor,
    'circle-large-filled': state.isActive,
    'circle-large-outline': true,
  };
  const [icon = ''] = Object.entries(icons).flatMap(([name, applies]) => (applies ? name : []));
  const role = state.isActive ? `The gauge ${state.isPinned ? 'is pinned to' : 'follows'} this session.` : undefined;
  const facts = [session.title, describeSession(session), !isSample(session) && agentOf(session).name, role].filter(
    Boolean,
  );
  const origin = isSample(session)
    ? []
    : [`Started ${CLIENTS[session.client]}`, session.cwd, `Thread ${session.threadId}`].filter(Boolean);
  return treeItem({
    label: session.title,
    description: [!isSample(session) && agentOf(session).name, !state.isOpen && describeSession(session)]
      .filter(Boolean)
      .join(' · '),
    tooltip: [...facts, ...origin].join('\n'),
    iconPath: new vscode.ThemeIcon(icon),
    contextValue: isSample(session) ? 'sample' : `session${state.isPinned ? '.pinned' : ''}`,
    accessibilityInformation: { label: facts.join(', ') },
  });
}

/** A side bar is too narrow for a name and a status in one row, so the status has a row of its own. */
export function statusItem(session: TrackedSession): vscode.TreeItem {
  const restore = currentRestore(session);
  const packId = restore?.packId;
  const { standing, details } = statusParts(session);
  return treeItem({
    id: `status ${session.threadId}`,
    label: standing.join(' · '),
    description: details.join(' · '),
    tooltip: [describeSession(session), restore && `Last compaction: ${explainRestore(restore)}`]
      .filter(Boolean)
      .join('\n'),
    command: packId ? { title: 'Show Pages', command: 'packedin.showPages', arguments: [{ packId }] } : undefined,
  });
}

/** Such as "24% left · will be restored · Dec 25, 14:02". */
export function describeSession(session: TrackedSession): string {
  const { standing, details } = statusParts(session);
  return [...standing, ...details].join(' · ');
}

function statusParts(session: TrackedSession) {
  const { client, cwd, lastRecordMs, successor } = session;
  const hasSeveralFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const details = [
    client === 'exec' && 'exec',
    hasSeveralFolders && cwd && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(cwd))?.name,
    !isSample(session) && formatTime(lastRecordMs),
  ];
  return {
    standing: [!successor && describeRoom(session), describeFate(session)].filter(Boolean),
    details: details.filter(Boolean),
  };
}

export function packItem(pack: PackSummary, { successor, restores }: TrackedSession): vscode.TreeItem {
  const restore = restores.find(({ packId }) => packId === pack.id);
  const unsentKind = pack.draft ? 'Draft pack' : 'Pack';
  const plainKind = restore ? 'Restore pack' : unsentKind;
  const label = pack.id === successor?.packId ? 'Handoff pack' : plainKind;
  const size = `${pack.pages > 0 ? counted(pack.pages, 'page') : 'text only'} · ${formatNumber(pack.tokens.total)} tokens`;
  return treeItem({
    id: `pack ${pack.id}`,
    label,
    description: restore ? `${describeCheck(restore)} · ${size}` : size,
    tooltip: [`${label} ${pack.id}`, restore ? explainRestore(restore) : size, formatTime(pack.createdAt)].join('\n'),
    iconPath: new vscode.ThemeIcon('package'),
    contextValue: 'pack',
    command: { title: 'Show Pages', command: 'packedin.showPages', arguments: [{ packId: pack.id }] },
  });
}

export function checkpointItem(checkpoint: CheckpointSummary, { threadId }: TrackedSession): vscode.TreeItem {
  const { id, author, reason, next, createdAt } = checkpoint;
  const lines = [`Checkpoint ${AUTHORS[author]}, ${formatTime(createdAt)}`, `Reason: ${reason}`, `Next: ${next}`];
  return treeItem({
    id: `checkpoint ${threadId} ${id}`,
    label: oneLine(reason, TOOLTIP_LINE_LENGTH),
    description: `checkpoint ${AUTHORS[author]}`,
    tooltip: lines.map((line) => oneLine(line, TOOLTIP_LINE_LENGTH)).join('\n'),
    iconPath: new vscode.ThemeIcon('bookmark'),
    contextValue: 'checkpoint',
    command: { title: 'Show Checkpoint', command: 'packedin.showCheckpoint', arguments: [{ threadId, id }] },
  });
}

function treeItem(fields: Partial<vscode.TreeItem>): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(''), fields);
}

/** Not through `Intl`, whose first use can hold up the extension host while it loads its data. */
function formatTime(time: number | string): string {
  const [, month, day, , clock = ''] = new Date(time).toString().split(' ');
  return `${month ?? ''} ${Number(day)}, ${clock.slice(0, 5)}`;
}
