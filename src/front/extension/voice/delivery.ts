import path from 'node:path';
import * as vscode from 'vscode';
import type { Agent } from '../../../agents/agent';
import { agentOf } from '../../../agents/list';
import { describeError, PackedInError } from '../../../support/errors';
import {
  asPrompt,
  asTerminalPaste,
  type SelectedLines,
  withSelection,
} from '../../../features/voice/delivery/transcript';
import { logError, plainMessage } from '../host/commands';
import type { Services } from '../host/services';
import { readPrograms } from '../settings';
import { agentTerminals } from './agent-terminals';
import type { Target } from './settings';
import { showBriefly } from './status';

/** After this, as after an earlier dictation, the text needs a space before it. */
const ENDS_IN_WORD = /[\p{L}\p{N}.,;:!?]$/u;

export interface Destination {
  target: Target;
  selection?: SelectedLines;
}

/** Puts a transcript where the user wants it. What cannot go there goes to the clipboard, with the reason. */
export async function deliver(
  services: Services,
  transcript: string,
  { target, selection }: Destination,
): Promise<void> {
  const text = target === 'editor' ? transcript : withSelection(transcript, selection);
  const deliveries: Record<Target, () => Promise<void>> = {
    prompt: () => pasteIntoPrompt(text),
    send: () => sendToThread(services, text),
    editor: () => insertAtCursor(text),
    clipboard: () => copyTranscript(text),
  };
  try {
    await deliveries[target]();
  } catch (error) {
    logError(services, error);
    await writeClipboard(text);
    void vscode.window.showWarningMessage(plainMessage(`The transcript is on the clipboard. ${describeError(error)}`));
  }
}

export async function copyTranscript(text: string): Promise<void> {
  await writeClipboard(text);
  showBriefly('The transcript is on the clipboard.');
}

/** The lines selected in the active editor, with a path that the agent can open from the session's folder. */
export function selectedLines({ session }: Services): SelectedLines | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty || editor.document.uri.scheme !== 'file') return undefined;
  const { start, end } = editor.selection;
  const { uri } = editor.document;
  const folder = session.current?.cwd ?? vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  const relative = folder && path.relative(folder, uri.fsPath);
  return {
    path: relative && !relative.startsWith('..') ? relative : uri.fsPath,
    first: start.line + 1,
    // A selection of whole lines ends at the start of the next one.
    last: end.character === 0 ? end.line : end.line + 1,
  };
}

/** A browser lets only the focused tab write to the clipboard, and the user may still be on the recorder page. */
async function writeClipboard(text: string): Promise<void> {
  if (vscode.env.uiKind === vscode.UIKind.Web && !vscode.window.state.focused) {
    await new Promise<void>((resolve) => {
      const listener = vscode.window.onDidChangeWindowState(({ focused }) => {
        if (!focused) return;
        listener.dispose();
        resolve();
      });
    });
  }
  await vscode.env.clipboard.writeText(text);
}

/** Without `agent`, the prompt of any will do. */
async function pasteIntoPrompt(text: string, agent?: Agent): Promise<void> {
  const agents = agent && [agent];
  const terminal = await chooseTerminal(await agentTerminals(vscode.window.terminals, agents));
  // The agent may have exited while the user was choosing, so the last thing before the paste is another look.
  if (!terminal || (await agentTerminals([terminal], agents)).length === 0) {
    throw new PackedInError(
      `${agent ? `${agent.name} is not` : 'No agent is'} waiting for input in a terminal of this window.`,
      'Paste it where you want it.',
    );
  }
  terminal.sendText(asTerminalPaste(text), false);
  terminal.show();
}

async function chooseTerminal(terminals: vscode.Terminal[]): Promise<vscode.Terminal | undefined> {
  if (terminals.length <= 1) return terminals[0];
  const active = terminals.find((terminal) => terminal === vscode.window.activeTerminal);
  if (active) return active;
  const items = terminals.map((terminal) => ({
    terminal,
    label: terminal.name,
    description: `terminal ${vscode.window.terminals.indexOf(terminal) + 1}`,
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: 'Paste into which terminal?',
    ignoreFocusOut: true,
  });
  if (!chosen) throw new PackedInError('No terminal was chosen.', 'Paste it where you want it.');
  return chosen.terminal;
}

async function sendToThread({ session }: Services, text: string): Promise<void> {
  const thread = session.current;
  if (!thread) throw new PackedInError('This window has no thread to send it to.', 'Start your agent first.');
  const agent = agentOf(thread);
  if (await agent.prompt.queue?.(thread.threadId, asPrompt(text), readPrograms()[agent.programSetting])) {
    showBriefly(`Sent to the ${agent.name} thread's queue.`);
    return;
  }
  await pasteIntoPrompt(text, agent);
  void vscode.window.showInformationMessage(
    `This ${agent.name} has no "queue" command. The text is in its prompt: press Enter.`,
  );
}

/** Selected text stays: speech that was misheard must not replace code. */
async function insertAtCursor(text: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const inserted = await editor?.edit((edit) => {
    const cursor = editor.selection.active;
    const before = editor.document.lineAt(cursor).text.slice(0, cursor.character);
    edit.insert(cursor, ENDS_IN_WORD.test(before) ? ` ${text}` : text);
  });
  if (!inserted) throw new PackedInError('No editable file has the cursor.', 'Paste it where you want it.');
}
