import path from 'node:path';
import * as vscode from 'vscode';
import { KIND_LABELS, ORIGIN_LABELS, type RecordKind, type Standing } from '../../../features/memory/kinds';
import type { Project } from '../../../features/memory/project';
import type { MemoryRecord } from '../../../features/memory/record';
import { recordsFolder, type RecordProblem } from '../../../features/memory/store';
import { makePrivateFolder } from '../../../support/files';
import { formatNumber, oneLine } from '../../../support/text';
import { logError } from '../host/commands';
import { openProjects, type MemoryHost } from './host';
import type { MemoryTasks } from './memory.worker';
import { watchFolder } from './watch-folder';

const REFRESH_DELAY_MS = 200;
const LONGEST_LABEL = 200;
const LARGEST_OPEN_GROUP = 10;

const ICONS: Record<RecordKind, string> = {
  rule: 'law',
  preference: 'heart',
  decision: 'milestone',
  command: 'terminal',
  failure: 'error',
  'file-pair': 'files',
  'dead-end': 'circle-slash',
  'task-note': 'note',
};

const STANDINGS: Record<Standing, { group: string; description: string; icon: string; context: string }> = {
  unsettled: { group: 'Rules to settle', description: 'does it still hold?', icon: 'warning', context: '.unsettled' },
  suggestion: {
    group: 'Suggested rules',
    description: 'not sent until you confirm it',
    icon: 'question',
    context: '.suggested',
  },
  retired: { group: 'Retired rules', description: 'no longer sent', icon: 'archive', context: '.retired' },
};

type Group = Awaited<ReturnType<MemoryTasks['list']>>['groups'][number];

class Row extends vscode.TreeItem {
  children: Row[] = [];
}

export class RecordRow extends Row {
  constructor(
    readonly project: Project,
    readonly record: MemoryRecord,
  ) {
    super(oneLine(record.text, LONGEST_LABEL));
  }
}

/** The Memory view: each project's records by kind. It reads nothing until it is shown. */
export class MemoryView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  query = '';
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView('packedin.memory', { treeDataProvider: this, canSelectMany: true });
  private readonly subscriptions: { dispose(): unknown }[] = [this.changed, this.view];
  private readonly watchedFolders = new Set<string>();
  private refreshTimer: NodeJS.Timeout | undefined;

  constructor(private readonly host: MemoryHost) {
    const refresh = () => {
      clearTimeout(this.refreshTimer);
      this.refreshTimer = setTimeout(() => this.changed.fire(), REFRESH_DELAY_MS);
    };
    let sessionFolder = host.session.current?.cwd;
    const followSession = () => {
      if (sessionFolder !== host.session.current?.cwd) refresh();
      sessionFolder = host.session.current?.cwd;
    };
    this.subscriptions.push(
      host.memoryChanged.event(refresh),
      host.session.onDidChange(followSession),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    );
  }

  /** The records that a command acts on: the row that was clicked, with the rest of the selection if it is part of it. */
  chosenWith(clicked: unknown): RecordRow[] {
    const selected = this.view.selection.filter((row) => row instanceof RecordRow);
    if (!(clicked instanceof RecordRow)) return selected;
    const others = selected.filter(({ id }) => id !== clicked.id);
    return others.length < selected.length ? [clicked, ...others] : [clicked];
  }

  search(query: string): void {
    this.query = query.trim();
    this.view.description = this.query && `"${this.query}"`;
    void vscode.commands.executeCommand('setContext', 'packedin.memorySearch', this.query !== '');
    this.changed.fire();
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children;
    const projects = await openProjects(this.host);
    const rows = await Promise.all(projects.map((project) => this.projectRow(project)));
    const filled = rows.filter(({ children }) => children.length > 0);
    return filled.length === 1 ? filled.flatMap(({ children }) => children) : filled;
  }

  dispose(): void {
    clearTimeout(this.refreshTimer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async projectRow(project: Project): Promise<Row> {
    await this.watch(project).catch((error: unknown) => logError(this.host, error));
    const { groups, problems } = await this.host.worker.run('list', { project, query: this.query });
    const row = new Row(project.name, vscode.TreeItemCollapsibleState.Expanded);
    row.children = [...problems.map(problemRow), ...groups.map((group) => groupRow(project, group, this.query))];
    return row;
  }

  /** Hooks, the MCP server and other windows write records too. */
  private async watch(project: Project): Promise<void> {
    const folder = recordsFolder(project);
    if (this.watchedFolders.has(folder)) return;
    this.watchedFolders.add(folder);
    await makePrivateFolder(folder);
    this.subscriptions.push(watchFolder(folder, () => this.host.memoryChanged.fire()));
  }
}

function groupRow(project: Project, { kind, count, rows }: Group, query: string): Row {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const label =
    kind === 'unsettled' || kind === 'suggestion' || kind === 'retired'
      ? STANDINGS[kind].group
      : `${KIND_LABELS[kind]}s`;
  const row = new Row(label, query || count <= LARGEST_OPEN_GROUP ? Expanded : Collapsed);
  // A new search opens the groups that the user had closed.
  row.id = `${project.folder} ${kind} ${query}`;
  row.description = rows.length < count ? `newest ${rows.length} of ${formatNumber(count)}` : String(count);
  row.children = rows.map((listed) => recordRow(project, listed));
  return row;
}

function recordRow(project: Project, { record, standing, facts, details }: Group['rows'][number]): Row {
  const row = new RecordRow(project, record);
  row.id = `${project.folder} ${record.id}`;
  const look = standing && STANDINGS[standing];
  row.description = look?.description ?? ORIGIN_LABELS[record.origin];
  row.iconPath = new vscode.ThemeIcon(look?.icon ?? (record.always ? 'pinned' : ICONS[record.kind]));
  if (record.later) {
    row.children = details.split('\n').map((line) => new Row(line));
    row.collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
  }
  row.tooltip = [record.text, details, facts].filter(Boolean).join('\n\n');
  row.accessibilityInformation = { label: `${oneLine(record.text, LONGEST_LABEL)}, ${facts}` };
  row.contextValue = `memoryRecord${record.source ? '.sourced' : ''}${look?.context ?? ''}`;
  row.command = { command: 'packedin.showMemoryGraph', title: 'Show', arguments: [row] };
  return row;
}

function problemRow({ file, message }: RecordProblem): Row {
  const row = new Row(path.basename(file));
  row.description = 'cannot be read';
  row.tooltip = message;
  row.iconPath = new vscode.ThemeIcon('warning');
  row.command = { command: 'vscode.open', title: 'Open', arguments: [vscode.Uri.file(file)] };
  return row;
}
