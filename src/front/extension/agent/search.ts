import * as vscode from 'vscode';
import type { Scope } from '../../../features/recall/recall';
import type { Spot } from '../../../features/transcript/parts';
import type { Hit } from '../../../core/recall/search';
import { asRecord, asString } from '../../../support/json';
import { oneLine } from '../../../support/text';
import { showError } from '../host/commands';
import { withoutIcons } from '../offer';
import { chosenSession, type AgentServices } from './agent-services';

const MOST_HITS = 30;
const ROW_CHARACTERS = 200;
const CHARACTERS_BEFORE_MATCH = 25;

interface Row extends vscode.QuickPickItem {
  spot?: Spot;
}

/** Searches as the user types, and opens the transcript at the chosen hit. */
export async function searchHistory(agent: AgentServices, argument: unknown): Promise<void> {
  const packId = asString(asRecord(argument).packId);
  const scope: Scope = packId ? { packId } : { sessionPath: chosenSession(agent, argument) };
  const picker = vscode.window.createQuickPick<Row>();
  picker.title = 'Search History';
  picker.placeholder = 'Words, an identifier, a path, a hash, or an address such as a412';
  picker.value = asString(asRecord(argument).query) ?? '';
  let searching = Promise.resolve();
  const search = () => {
    // Typing during a search starts no other: the one in flight goes on to the newest text.
    if (picker.busy) return;
    searching = showHits(agent, scope, picker).catch((error: unknown) => {
      picker.hide();
      showError(agent, error);
    });
  };
  const spot = await new Promise<Spot | undefined>((resolve) => {
    picker.onDidChangeValue(search);
    picker.onDidAccept(async () => {
      // During a search the rows are still those of an earlier query.
      const row = picker.busy ? await searching.then(() => picker.items[0]) : picker.selectedItems[0];
      if (row?.spot) resolve(row.spot);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
    search();
  });
  picker.dispose();
  if (spot) await vscode.commands.executeCommand('packedin.openSource', { ...spot, ...scope });
}

async function showHits({ worker }: AgentServices, scope: Scope, picker: vscode.QuickPick<Row>): Promise<void> {
  picker.busy = true;
  for (let query: string | undefined; query !== picker.value;) {
    query = picker.value;
    const hits = await worker.run('recall', { scope, query, limit: MOST_HITS });
    const nothing = query.trim() ? [{ label: 'Nothing in this history matches.', alwaysShow: true }] : [];
    picker.items = hits.length > 0 ? hits.slice(0, MOST_HITS).map(rowOf) : nothing;
  }
  picker.busy = false;
}

/** The picker moves rows whose label matches the typed text, so the label is the address and our order stands. */
function rowOf({ address, kind, text, offset, matchAt, exact }: Hit): Row {
  const start = Math.max(0, matchAt - CHARACTERS_BEFORE_MATCH);
  const shown = `${start > 0 ? '…' : ''}${oneLine(text.slice(start), ROW_CHARACTERS)}`;
  const detail = withoutIcons(shown);
  const spot = { address, offset: offset + matchAt, text: text.slice(matchAt, matchAt + ROW_CHARACTERS) };
  return { spot, label: address, description: exact ? kind : `${kind}, similar words`, detail, alwaysShow: true };
}
