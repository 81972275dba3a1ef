import { loadHistory } from '../../agents/shared/history/open';
import { readSessionName } from '../../agents/shared/sessions/name';
import type { Statement } from '../../core/checkpoint/model';
import { takeCheckpoint } from '../../core/checkpoint/take';
import { deletePack, listPacks } from '../../core/pack/store';
import { describeRemoval, planRemoval } from '../../features/storage/remove';
import { warnOfPins } from '../../features/transcript/pin-room';
import { pin, readPins, unpin } from '../../features/transcript/pin-tasks';
import { PackedInError, UsageError } from '../../support/errors';
import { counted, formatNumber, formatTime, oneLine } from '../../support/text';
import { confirm, isInteractive } from './interaction';
import { formatTable, type JsonOption, printNotice, printResult } from './output';
import { isAgentsShell, resolveOwnSession } from './own-session';

const TEXT_WIDTH = 70;

export type CheckpointOptions = JsonOption & Pick<Statement, 'reason' | 'next' | 'done' | 'inProgress'>;

export interface PinOptions extends JsonOption {
  note?: string;
  remove?: string;
  session?: string;
}

export interface PacksOptions extends JsonOption {
  all?: boolean;
  remove?: string[];
  yes?: boolean;
}

export async function runCheckpoint(session: string | undefined, options: CheckpointOptions): Promise<void> {
  const sessionPath = await resolveOwnSession(session);
  // What the agent writes from its shell must not come back as the user's word.
  const author = isAgentsShell() ? 'agent' : 'user';
  const { workTree, ...checkpoint } = await takeCheckpoint(await loadHistory(sessionPath), {
    ...options,
    author,
    handoff: false,
  });
  const name = await readSessionName(sessionPath);
  const files = workTree.files.length;
  printResult(
    options,
    { ...checkpoint, files },
    () => `Saved a checkpoint of "${name}", with the hashes of ${counted(files, 'file')}.`,
  );
}

export async function runPin(address: string | undefined, options: PinOptions): Promise<void> {
  const { note, remove } = options;
  if ([address, note, remove].filter((given) => given !== undefined).length > 1)
    throw new UsageError('Only one of an address, --note and --remove can be given.', 'Put a note in quotation marks.');
  if (note !== undefined && isAgentsShell())
    throw new PackedInError(
      "A note counts as the user's own words, so it cannot be pinned from an agent's shell.",
      'Use another terminal.',
    );
  const source = { sessionPath: await resolveOwnSession(options.session) };
  const name = await readSessionName(source.sessionPath);
  if (address !== undefined)
    await pin({ source, subject: { address: address.trim().replace(/^@/, '').toLowerCase() } });
  if (note !== undefined) await pin({ source, subject: { note } });
  if (remove !== undefined) {
    if (!(await readPins(source)).some(({ id }) => id === remove))
      throw new PackedInError(`"${name}" has no pin ${remove}.`, 'Run `packedin pin` to see the ids.');
    await unpin({ source, id: remove });
  }
  const [pins, warning] = [await readPins(source), await warnOfPins(source)];
  if (warning) printNotice(warning);
  const rows = pins.map(({ id, address = 'note', text }) => [id, address, oneLine(text, TEXT_WIDTH)]);
  printResult(options, pins, () => `"${name}" has ${counted(pins.length, 'pin')}.\n${formatTable(rows)}`.trimEnd());
}

export async function runPacks(session: string | undefined, options: PacksOptions): Promise<void> {
  if (options.remove && (options.all || session !== undefined))
    throw new UsageError('--remove takes no session and no --all.', 'Name only the packs.');
  if (options.remove) return removePacks(options.remove, options);
  if (options.all && session !== undefined) throw new UsageError('--all takes no session.', 'Give one or the other.');
  const sessionPath = options.all ? undefined : await resolveOwnSession(session);
  const threadIds = sessionPath === undefined ? undefined : (await loadHistory(sessionPath)).threadIds;
  const packs = (await listPacks())
    .filter(({ manifest }) => threadIds?.includes(manifest.threadId) ?? true)
    .map(({ id, dir, manifest: { threadId, createdAt, draft, density, tokens, pages, title } }) => ({
      ...{ id, dir, threadId, createdAt, draft, density, tokens },
      ...{ pages: pages.length, latestRequest: title },
    }));
  const rows = packs.map(({ id, createdAt, tokens, pages, draft, latestRequest }) => [
    id,
    formatTime(createdAt),
    formatNumber(tokens.total),
    String(pages),
    `${draft ? '(draft) ' : ''}${oneLine(latestRequest, TEXT_WIDTH)}`,
  ]);
  const owner = sessionPath === undefined ? 'The store' : `"${await readSessionName(sessionPath)}"`;
  const table =
    packs.length > 0 ? `\n${formatTable([['PACK', 'MADE', 'TOKENS', 'PAGES', 'LATEST REQUEST'], ...rows])}` : '';
  printResult(options, packs, () => `${owner} has ${counted(packs.length, 'pack')}.${table}`);
}

export async function removePacks(ids: string[], options: PacksOptions): Promise<void> {
  const removed = await planRemoval(ids);
  for (const removal of removed) printNotice(describeRemoval(removal));
  const isNeeded = removed.some(({ dependents }) => dependents.length > 0);
  if (isNeeded && !options.yes) {
    if (!isInteractive())
      throw new PackedInError('Nothing was removed, since a pack is still needed.', 'Add --yes to remove it anyway.');
    await confirm('Remove all the same?');
  }
  for (const { id } of removed) await deletePack(id);
  printResult(options, { removed }, () => `Removed ${counted(removed.length, 'pack')}.`);
}
