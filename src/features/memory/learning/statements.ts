// What was said that should outlive its thread: the user's rules, and what a checkpoint states. Decisions are not picked
// out of messages, since a model can tell a decision and wording cannot. The agent states them with `remember`.
import type { Checkpoint } from '../../../core/checkpoint/model';
import { ruleCandidates } from '../../../core/history/lasting-rules';
import { QUOTE_MARK, typedText } from '../../../core/history/user-text';
import type { Project } from '../project';
import { isInstruction, recordId, statementId, type MemoryRecord, type Moment, type RecordContent } from '../record';
import { gist } from '../retrieval/words';
import { compareMoments, heldSince, upheld } from '../standing';
import { readForgottenMark, readMemory } from '../store';
import { wasShownBefore } from './messages';
import type { LearnedRecord, LearningSource } from './model';

const MOST_FROM_A_MESSAGE = 20;
const CHECKPOINT_PARTS = [
  ['confirmedFacts', 'task-note'],
  ['rejectedIdeas', 'dead-end'],
] as const;

type LearnedRule = LearnedRecord & { isReplayed: boolean };

/** A rule for each sentence that the user said is lasting, and a suggestion for each that may be. */
export function ruleRecords({ events, placeOf }: LearningSource): LearnedRule[] {
  return events.flatMap((event, position) => {
    if (event.kind !== 'user') return [];
    const typed = typedText(event);
    const candidates = ruleCandidates(typed).slice(0, MOST_FROM_A_MESSAGE);
    return candidates
      .filter(({ text }) => !text.includes(QUOTE_MARK) && !wasShownBefore(text, events, position))
      .map(({ text, isPreference, isLasting }): LearnedRule => {
        const rest = gist(typed.replace(text, ''));
        const standing = { suggestion: !isLasting, saidWith: rest && !isLasting ? recordId(rest) : undefined };
        const kind = isPreference ? 'preference' : 'rule';
        const content: RecordContent = { kind, origin: 'user', text, ...placeOf(position), files: [], ...standing };
        // A compaction's record repeats old messages under its own time.
        const isReplayed = event.via === 'compaction';
        return { id: statementId(text), content, isReplayed, merge: isReplayed ? () => undefined : mergeRule };
      });
  });
}

/** Finds each rule its record. One that was typed with other punctuation or a "please" lands on its first wording. */
export async function placeRules(project: Project, rules: LearnedRule[]): Promise<LearnedRecord[]> {
  const known = (await readMemory(project)).records.filter(({ kind }) => isInstruction(kind));
  const ids = new Map(known.map(({ id, text }) => [gist(text), id]));
  const placed: LearnedRecord[] = [];
  for (const rule of rules) {
    const id = ids.get(gist(rule.content.text));
    placed.push(...(id === undefined ? await placeNewRule(project, rule, known) : [{ ...rule, id }]));
  }
  return placed;
}

/** What the user forgot or rewrote is not learned again from the old message. Typed anew, it holds again. */
async function placeNewRule(project: Project, rule: LearnedRule, known: MemoryRecord[]): Promise<LearnedRecord[]> {
  const { id, content, isReplayed } = rule;
  const rewritten = known.find((record) => record.id === id);
  const before = rewritten ?? (await readForgottenMark(project, id));
  if (!before) return [rule];
  const isDismissed = before.suggestion === true && content.suggestion;
  if (isReplayed || isDismissed || Date.parse(content.time) <= Date.parse(before.time)) return [];
  const again = before.suggestion === false ? { ...content, suggestion: false, saidWith: undefined } : content;
  return rewritten
    ? placeNewRule(project, { ...rule, id: recordId(id), content: again }, known)
    : [{ ...rule, content: again, revive: true }];
}

function mergeRule(current: MemoryRecord, learned: RecordContent): RecordContent | undefined {
  // The user may say what the agent said before.
  if (current.origin !== 'user') return current.edited ? undefined : learned;
  const since = heldSince(current);
  const isLater = compareMoments(learned, since) > 0;
  if (!current.suggestion) {
    if (!isInstruction(current.kind)) return undefined;
    return isLater ? upheld(current, learned) : firstSaidIn(current, learned);
  }
  const isSameThread = current.source?.threadId === learned.source?.threadId;
  if (isSameThread && current.source?.address === learned.source?.address) return undefined;
  // A whole request that is sent again, as a script or a second try does, says nothing new about its sentences.
  const isSentAgain = learned.saidWith !== undefined && learned.saidWith === current.saidWith;
  const isRepeated = !isSameThread && !isSentAgain;
  if (!isRepeated && learned.suggestion) return undefined;
  const rule = upheld(current, isLater ? learned : since);
  return firstSaidIn(rule, learned) ?? rule;
}

/** Threads are learned in any order. A rule knows its first message and its last, so it outlives the undoing of one. */
function firstSaidIn(rule: MemoryRecord, { time, source }: Moment): MemoryRecord | undefined {
  const isEarlier = rule.source && !rule.edited && compareMoments({ time, source }, rule) < 0;
  return isEarlier ? { ...rule, time, source, held: heldSince(rule) } : undefined;
}

/** A record for each line of a checkpoint's confirmed facts and rejected ideas. */
export function checkpointRecords({ events, placeOf }: LearningSource, checkpoint: Checkpoint): LearnedRecord[] {
  const position = events.findLastIndex(({ time = '' }) => time <= checkpoint.createdAt);
  if (position < 0) return [];
  const origin = checkpoint.author === 'user' ? 'user' : 'agent';
  return CHECKPOINT_PARTS.flatMap(([part, kind]) =>
    (checkpoint[part] ?? '')
      .split('\n')
      .map((line) => line.replace(/^\s*(?:[-*•]|\d+[.)])\s+/, '').trim())
      // "None" fills a part that has nothing to say, and a line that ends in a colon is a heading.
      .filter((text) => !/^(?:none(?: yet)?|n\/a|)\W*$|:$/i.test(text))
      .map((text) => ({
        id: statementId(text),
        content: { kind, origin, text, ...placeOf(position), files: [] },
        merge: () => undefined,
      })),
  );
}
