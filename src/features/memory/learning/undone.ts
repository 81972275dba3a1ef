// A turn may be learned from and then undone, by a rewind or a revert. What the user said in it no longer counts.
import path from 'node:path';
import type { Source } from '../../../core/history/events';
import type { Project } from '../project';
import { isInstruction, statementId, type MemoryRecord, type Moment } from '../record';
import { compareMoments, heldSince } from '../standing';
import { discardRecord, readMemory, updateRecord } from '../store';
import type { LearningSource } from './model';

type IsUndone = (moment: Moment) => boolean;

/** Gives how many rules changed. Unless `isWhole`, nothing is known of what came before the source's first event. */
export async function dropUndone(project: Project, thread: LearningSource, isWhole: boolean): Promise<number> {
  const standing = new Set(thread.events.map(({ source }) => lineOf(source)));
  const isUndone: IsUndone = (moment) =>
    moment.source?.threadId === thread.threadId &&
    !standing.has(lineOf(moment.source)) &&
    (isWhole || (thread.events.length > 0 && compareMoments(moment, thread.placeOf(0)) >= 0));
  const { records } = await readMemory(project);
  let count = 0;
  for (const rule of records.filter(({ kind }) => isInstruction(kind))) {
    if (isVoid(rule, isUndone)) await discardRecord(project, rule.id, (current) => isVoid(current, isUndone));
    else if (!withoutUndone(rule, isUndone)) continue;
    else await updateRecord(project, rule.id, (current) => current && withoutUndone(current, isUndone));
    count++;
  }
  return count;
}

/** A log keeps its name when it is archived or compressed. An address would not do, as a revert can give it anew. */
function lineOf({ path: file, line }: Source): string {
  return `${path.basename(file, '.zst')}:${line}`;
}

/** A confirmation is held with no source, so it is never undone. Format version 1 shows an edit only by the id. */
function isVoid(rule: MemoryRecord, isUndone: IsUndone): boolean {
  const isTouched = Boolean(rule.edited) || Boolean(rule.always) || rule.retiredAt !== undefined;
  return !isTouched && isUndone(rule) && isUndone(heldSince(rule)) && statementId(rule.text) === rule.id;
}

/** Undefined where nothing changes. The rule is weighed anew, since what was undone may have pushed other words out. */
function withoutUndone(rule: MemoryRecord, isUndone: IsUndone): MemoryRecord | undefined {
  const held = rule.held && isUndone(rule.held) ? undefined : rule.held;
  const first = !rule.edited && held?.source && isUndone(rule) ? held : undefined;
  const later = rule.later?.filter((word) => !isUndone(word));
  if (held === rule.held && !first && later?.length === rule.later?.length) return undefined;
  return { ...rule, ...first, held, later: later?.length ? later : undefined, weighed: undefined };
}
