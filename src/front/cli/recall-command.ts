import { listPacks } from '../../core/pack/store';
import { describeHits } from '../../core/recall/describe';
import { describeFile } from '../../core/recall/describe-file';
import type { RecalledFile } from '../../core/recall/file';
import { fileNamedBy, lookUpFile, recall, type Scope } from '../../features/recall/recall';
import { listSessions } from '../../agents/shared/sessions/discover';
import { UsageError } from '../../support/errors';
import { isInside } from '../../support/paths';
import { printNotice, printResult, type JsonOption } from './output';
import { isAgentsShell, resolveOwnSession } from './own-session';

export interface RecallOptions extends JsonOption {
  path?: string;
  pack?: string;
  session?: string;
  limit: number;
}

export async function runRecall(query: string | undefined, options: RecallOptions): Promise<void> {
  if (options.path !== undefined) {
    if (query !== undefined) throw new UsageError('A query and --path ask for two things.', 'Give one of them.');
    const file = listFile(await lookUpFile(await chooseScope(options), options.path));
    printResult(options, [file], () => file.text);
    return;
  }
  if (!query?.trim()) throw new UsageError('The query is empty.', 'Give some text to look for, an address or --path.');
  const scope = await chooseScope(options);
  const named = await fileNamedBy(scope, query);
  const files = named ? [listFile(named)] : [];
  // A script also gets the places that mention the path.
  const hits = named && !options.json ? [] : await recall(scope, query, options.limit);
  const listed = hits.map(({ address, kind, text, exact, source, replaced }) => {
    return { address, kind, text, exact, source, replaced };
  });
  const all = named ? [...files, ...listed].slice(0, options.limit) : listed;
  printResult(options, all, () => files[0]?.text ?? describeHits(hits));
}

function listFile(recalled: RecalledFile) {
  const { path, file, source } = recalled;
  return { address: file.lastUse.address, kind: 'file', text: describeFile(recalled), exact: true, source, path };
}

async function chooseScope({ pack, session }: RecallOptions): Promise<Scope> {
  if (pack !== undefined && session !== undefined) {
    throw new UsageError('--pack and --session name two histories.', 'Give one of them.');
  }
  const packId = pack ?? (session === undefined && !isAgentsShell() ? await packInPlaceOfSession() : undefined);
  return packId === undefined ? { sessionPath: await resolveOwnSession(session) } : { packId };
}

/** In a folder with no session, the newest pack is what a person most likely means. */
async function packInPlaceOfSession(): Promise<string | undefined> {
  if ((await listSessions({ folders: [process.cwd()] })).length > 0) return undefined;
  const packs = await listPacks();
  const pack = packs.find(({ manifest }) => manifest.cwd && isInside(manifest.cwd, process.cwd())) ?? packs[0];
  if (pack) printNotice(`This folder has no session, so pack ${pack.id} is searched.`);
  return pack?.id;
}
