import * as vscode from 'vscode';
import { describeError, PackedInError } from '../../../support/errors';
import { asArray, asRecord } from '../../../support/json';
import { maskSecrets } from '../../../support/secrets';
import type { Services } from './services';

type Host = Pick<Services, 'context' | 'log'>;

/**
 * Registers a command whose failures reach the user. Any extension can call it with any argument, and even while it is
 * hidden, so the argument is `unknown` and trust is checked here.
 */
export function registerCommand(
  host: Host,
  id: string,
  run: (argument: unknown) => unknown,
  { needsTrust = true, offersRetry = false } = {},
): void {
  const handler = async (...given: unknown[]): Promise<void> => {
    try {
      if (needsTrust && !vscode.workspace.isTrusted) {
        throw new PackedInError('This workspace is not trusted.', 'Run "Workspaces: Manage Workspace Trust" first.');
      }
      if (hasLostItsRow(host, id, given)) {
        throw new PackedInError('The view changed under that row, so nothing was done.', 'Choose the row again.');
      }
      await run(given[0]);
    } catch (error) {
      showError(host, error, {
        retry: offersRetry && vscode.workspace.isTrusted ? () => handler(...given) : undefined,
      });
    }
  };
  host.context.subscriptions.push(vscode.commands.registerCommand(id, handler));
}

/**
 * A row's menu passes the row and the selection. VS Code forgets the rows while it redraws a tree, and then passes
 * `undefined`, which a command would take for "the active session", or ignore. So does a view's title, rightly.
 */
function hasLostItsRow({ context }: Host, id: string, given: unknown[]): boolean {
  if (given.length < 2 || given[0] !== undefined) return false;
  const menus = asRecord(asRecord(asRecord(context.extension.packageJSON).contributes).menus);
  const isIn = (menu: string) => asArray(menus[menu]).some((entry) => asRecord(entry).command === id);
  return isIn('view/item/context') && !isIn('view/title');
}

/** Notifications turn `[text](command:id)` into a link, so text from a session must not keep that shape. */
export function plainMessage(text: string): string {
  return text.replaceAll('](', ']\u200B(');
}

export function logError(host: Host, error: unknown): void {
  host.log.error(maskSecrets(describeError(error)).text);
}

export function isCancellation(error: unknown): boolean {
  return error instanceof vscode.CancellationError || (error instanceof Error && error.name === 'AbortError');
}

/** The one place where a failure is shown, after a `lead` that says what failed. Cancelling is no failure. */
export function showError(
  host: Host,
  error: unknown,
  { lead, retry }: { lead?: string; retry?: () => Promise<void> } = {},
): void {
  if (isCancellation(error)) return;
  logError(host, error);
  const message = [lead, maskSecrets(describeError(error)).text].filter(Boolean).join(' ');
  void vscode.window.showErrorMessage(plainMessage(message), ...(retry ? ['Retry'] : []), 'Show Log').then((choice) => {
    if (choice === 'Retry') retry?.().catch((again: unknown) => showError(host, again, { lead, retry }));
    else if (choice) host.log.show();
  });
}

export function toAbortSignal(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}
