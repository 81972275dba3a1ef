import { listPacks } from '../../core/pack/store';
import { describeHits } from '../../core/recall/describe';
import { recall, type Scope } from '../../features/recall/recall';
import { listSessions } from '../../agents/shared/sessions/discover';
import { UsageError } from '../../support/errors';
import { isInside } from '../../support/paths';
import { printNotice, printResult, type JsonOption } from './output';
import { callingThread, resolveOwnSession } from './own-session';

export interface RecallOptions extends JsonOption {
  pack?: string;
  session?: string;
  limit: number;
}

export async function runRecall(query: string, options: RecallOptions): Promise<void> {
  if (query.trim() === '') throw new UsageError('The query is empty.', 'Give some text to look for, or an address.');
  const hits = await recall(await chooseScope(options), query, options.limit);
  const listed = hits.map(({ address, kind, text, exact, source }) => ({ address, kind, text, exact, source }));
  printResult(options, listed, () => describeHits(hits));
}

async function chooseScope({ pack, session }: RecallOptions): Promise<Scope> {
  if (pack !== undefined && session !== undefined) {
    throw new UsageError('--pack and --session name two histories.', 'Give one of them.');
  }
  const packId = pack ?? ((session ?? callingThread()) === undefined ? await packInPlaceOfSession() : undefined);
  return packId === undefined ? { sessionPath: await resolveOwnSession(session) } : { packId };
}

/** In a folder with no session, the newest pack is what a person most likely means. */
async function packInPlaceOfSession(): Promise<string | undefined> {
  if ((await listSessions({ folders: [process.cwd()] })).length > 0) return undefined;
  const packs = await listPacks();
  const pack = packs.find(({ manifest }) => manifest.cwd && isInside(manifest.cwd, process.cwd())) ?? packs[0];
  if (pack) printNotice(`This folder has no Codex session, so pack ${pack.id} is searched.`);
  return pack?.id;
}
