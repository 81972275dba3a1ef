import * as vscode from 'vscode';
import type { ResumeCommand } from '../../../agents/shared/threads/resume-command';
import { PROMPT_TAG } from '../../../agents/shared/tags';
import { terminalName } from '../../../features/watch/terminal-links';
import { agentOf } from '../../../agents/list';
import { oneLine } from '../../../support/text';
import { withoutIcons } from '../offer';
import type { NamedSession } from '../tracker/target';
import type { TerminalWatch } from '../tracker/terminal-watch';

const NAME_LENGTH = 60;

/**
 * Starts an agent as the terminal's own program, so no shell ever reads its arguments. The terminal starts hidden: the
 * caller decides when it may appear, and Python's extension types its activation command into any that starts visible.
 */
export function startAgentTerminal(
  terminals: TerminalWatch,
  { agent, threadId, title }: Pick<NamedSession, 'agent' | 'threadId' | 'title'>,
  { program, args, env, cwd }: ResumeCommand,
): vscode.Terminal {
  const { homeVariable } = agentOf({ agent });
  const openNames = vscode.window.terminals.map((open) => open.name);
  const name = terminalName(withoutIcons(oneLine(title, NAME_LENGTH)), openNames);
  const terminal = vscode.window.createTerminal({
    name,
    iconPath: new vscode.ThemeIcon('layers'),
    shellPath: program,
    shellArgs: args,
    cwd,
    // Terminal settings can name another home, so the variable is as ours is. Merely setting it makes Codex resolve
    // links, and then distrust the hooks of a linked home.
    env: { ...env, [homeVariable]: process.env[homeVariable] ? agentOf({ agent }).home() : null },
    hideFromUser: true,
    // After a restart VS Code starts a terminal's program again, which would set the agent to work unasked.
    isTransient: args.some((argument) => argument.startsWith(PROMPT_TAG)),
  });
  terminals.link(terminal, threadId, name);
  return terminal;
}

/** Shows each terminal as its row is reached. `otherwise` adds a last row, which resolves to no terminal. */
export async function askWhichTerminal(
  terminals: vscode.Terminal[],
  question: string,
  otherwise: string,
): Promise<vscode.Terminal | undefined> {
  const { activeTerminal } = vscode.window;
  const rows = terminals.map((terminal) => ({
    terminal,
    label: `$(terminal) ${withoutIcons(terminal.name)}`,
    description: `terminal ${vscode.window.terminals.indexOf(terminal) + 1}`,
  }));
  const chosen = await vscode.window.showQuickPick([...rows, { terminal: undefined, label: otherwise }], {
    placeHolder: question,
    onDidSelectItem: (item) => rows.find((row) => row === item)?.terminal.show(true),
  });
  if (activeTerminal !== chosen?.terminal) activeTerminal?.show(true);
  if (!chosen) throw new vscode.CancellationError();
  return chosen.terminal;
}
