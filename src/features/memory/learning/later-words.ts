// Sets what the user said against the rules that they gave before. Threads are learned in any order, so a new message
// is weighed against the known rules, and a new rule against the known threads.
import { isDeepStrictEqual } from 'node:util';
import { readSession } from '../../../agents/shared/history/read';
import { bearingsOf, REVERSAL_WEIGHT, statementOf, type Bearing } from '../../../core/history/later-words';
import { LONGEST_REMARK } from '../../../core/history/lasting-rules';
import { describeError } from '../../../support/errors';
import type { Project } from '../project';
import type { MemoryRecord, Moment } from '../record';
import { maskRecord } from '../secrets';
import { compareMoments, heldSince, isRule, upheld, withLaterWord, withoutLaterWord } from '../standing';
import { readMemory, updateRecord } from '../store';
import { messagesOf, type Message } from './messages';
import { sessionsSpokenInSince } from './progress';

type Change = (record: MemoryRecord) => MemoryRecord;

/** The project's memory, with every rule weighed against all that has been learned. Rules are read only through this. */
export async function readWeighedMemory(project: Project): ReturnType<typeof readMemory> {
  const memory = await readMemory(project);
  // A rule's replacement becomes a rule, and is then weighed in its turn.
  for (;;) {
    const fresh = memory.records.filter((record) => isRule(record) && !record.weighed);
    const [since] = fresh.map((rule) => heldSince(rule).time).sort();
    if (since === undefined) return memory;
    const problems: typeof memory.problems = [];
    const messages = memory.records.filter(isWrittenByHand).map(asMessage);
    for (const { path: file } of await sessionsSpokenInSince(project, since)) {
      try {
        messages.push(...messagesOf(await readSession(file)));
      } catch (error) {
        problems.push({ file, message: describeError(error) });
      }
    }
    const changes = changesFrom(messages, memory.records);
    for (const { id } of fresh) changes.set(id, [...(changes.get(id) ?? []), (rule) => ({ ...rule, weighed: true })]);
    memory.records = memory.records.map((record) => applyAll(record, changes.get(record.id)));
    memory.problems.push(...problems);
    // The result is right even where it cannot be kept, as in an agent's sandbox. It is then worked out again next time.
    if (problems.length === 0) await store(project, changes).catch(() => undefined);
  }
}

/** Gives how many records changed. */
export async function weighMessages(project: Project, messages: Message[]): Promise<number> {
  return messages.length > 0 ? store(project, changesFrom(messages, (await readMemory(project)).records)) : 0;
}

/** The records as they would be after these messages. Nothing is stored. */
export function afterMessages(records: MemoryRecord[], messages: Message[]): MemoryRecord[] {
  const changes = changesFrom(messages, records);
  return records.map((record) => applyAll(record, changes.get(record.id)));
}

export function asMessage(rule: MemoryRecord): Message {
  return { time: rule.time, typed: rule.text, ruleId: rule.id };
}

function isWrittenByHand(record: MemoryRecord): boolean {
  return isRule(record) && (record.source === undefined || record.edited === true);
}

function changesFrom(messages: Message[], records: MemoryRecord[]): Map<string, Change[]> {
  const rules = records.filter(isRule).map((record) => ({ ...statementOf(record.text), record }));
  const changes = new Map<string, Change[]>();
  const add = ({ id }: MemoryRecord, change: Change) => changes.set(id, [...(changes.get(id) ?? []), change]);
  for (const message of rules.length > 0 ? messages.toSorted(compareMoments) : []) {
    const { previous, typed, ruleId, undoes } = message;
    const others = rules.filter(({ record }) => record.id !== ruleId);
    const justSaid = others.filter(
      ({ record }) => previous && previous.typed.length <= LONGEST_REMARK && isSaidIn(record, previous),
    );
    const bearings = bearingsOf(typed, others, justSaid);
    // "That rule no longer applies" was set against every rule, until the one that it means was learned.
    if ([...bearings.values()].some(({ isGuess }) => !isGuess))
      for (const rule of others)
        if (!bearings.has(rule) && (rule.record.later ?? changes.has(rule.record.id)))
          add(rule.record, (current) => withoutLaterWord(current, message));
    for (const [{ record }, found] of bearings) {
      const isUndone = found.effect === 'questions' && undoes?.some((reversal) => isSaidIn(record, reversal));
      const bearing: Bearing = isUndone ? { ...found, effect: 'reverses', weight: REVERSAL_WEIGHT } : found;
      if (!isAfter(message, record) || (undoes && bearing.effect !== 'reverses')) continue;
      add(record, (rule) => (rule.text === record.text ? borneOn(rule, message, bearing) : rule));
      if (bearing.effect !== 'reverses') continue;
      // What takes the place of a lasting rule lasts too.
      for (const replacement of records.filter((other) => other.suggestion && isSaidIn(other, message)))
        if (bearingsOf(replacement.text, [statementOf(record.text)], []).size > 0)
          add(replacement, (current) => (current.suggestion ? upheld(current, message) : current));
    }
  }
  return changes;
}

function borneOn(rule: MemoryRecord, message: Message, { effect, text, weight }: Bearing): MemoryRecord {
  if (!isAfter(message, rule)) return rule;
  const { time, source, secrets } = message;
  if (effect === 'repeats') return upheld(rule, message);
  return maskRecord(withLaterWord(rule, { time, source, effect, text, weight }), secrets);
}

function isAfter(moment: Moment, rule: MemoryRecord): boolean {
  return compareMoments(moment, heldSince(rule)) > 0;
}

function isSaidIn(record: MemoryRecord, message: Moment): boolean {
  return compareMoments(message, heldSince(record)) === 0;
}

function applyAll(record: MemoryRecord, changes: Change[] = []): MemoryRecord {
  return changes.reduce((current, change) => change(current), record);
}

async function store(project: Project, changes: Map<string, Change[]>): Promise<number> {
  let count = 0;
  for (const [id, ofRecord] of changes) {
    const written = await updateRecord(project, id, (current) => {
      const changed = current && applyAll(current, ofRecord);
      return isSameJson(changed, current) ? undefined : changed;
    });
    if (written) count++;
  }
  return count;
}

function isSameJson(one: unknown, other: unknown): boolean {
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  return isDeepStrictEqual(plain(one), plain(other));
}
