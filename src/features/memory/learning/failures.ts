import type { Step } from '../../../core/history/steps';
import { failureTitle, type MemoryRecord, type RecordContent } from '../record';
import { causeOf } from './causes';
import { proveFix } from './evidence';
import { failureId, programsIn } from './fingerprint';
import type { LearnedRecord, LearningSource } from './model';
import { outcomeOf, repeatableCommand } from './runs';

/** After more steps than this, the agent has moved on to something else. */
const FURTHEST_PASS = 12;

/** The failures that can come again, each with what then worked. One without a proven fix only adds to a count. */
export function failureRecords(source: LearningSource): LearnedRecord[] {
  const records = new Map<string, LearnedRecord>();
  for (const [index, step] of source.steps.entries()) {
    const found = describeFailure(step, source.steps.slice(index + 1, index + 1 + FURTHEST_PASS), source);
    if (!found) continue;
    const earlier = records.get(found.id)?.content;
    const count = (earlier?.failure?.occurrences[source.threadId] ?? 0) + 1;
    const content = earlier && !found.content.failure?.fix ? earlier : found.content;
    const failure = content.failure && { ...content.failure, occurrences: { [source.threadId]: count } };
    records.set(found.id, { id: found.id, content: { ...content, failure }, onlyUpdates: !failure?.fix, merge });
  }
  return [...records.values()];
}

function describeFailure(
  step: Step,
  following: Step[],
  { events, cwd, placeOf }: LearningSource,
): Pick<LearnedRecord, 'id' | 'content'> | undefined {
  if (step.purpose === 'read' || step.purpose === 'search' || outcomeOf(step) !== 'failed') return undefined;
  const command = repeatableCommand(step);
  const cause = causeOf(step.output ?? '');
  const program = command && programsIn(command).at(-1);
  if (!command || !cause || !program) return undefined;
  // Once the user or a subagent has had a say, they may have mended it unseen.
  const isUndisturbed = ({ position }: Step) =>
    !events.slice(step.position, position).some(({ kind }) => kind === 'user' || kind === 'subagent');
  const proof = proveFix({ step, command, cause }, following.filter(isUndisturbed), cwd);
  const fix = proof && {
    ...placeOf(proof.pass.position),
    evidence: proof.evidence,
    commands: proof.commands,
    lines: [],
  };
  return {
    id: failureId(program, cause),
    content: {
      kind: 'failure',
      origin: 'observed',
      text: failureTitle(cause.line, command),
      ...placeOf(step.position),
      files: [],
      failure: { command, occurrences: {}, fix },
    },
  };
}

function merge(current: MemoryRecord, learned: RecordContent): RecordContent | undefined {
  const [before, now] = [current.failure, learned.failure];
  if (!before || !now) return undefined;
  // A count from a thread's latest events alone may be lower than the one that is known.
  const higher = Object.entries(now.occurrences).filter(([thread, count]) => count > (before.occurrences[thread] ?? 0));
  const isReread = now.fix?.time === before.fix?.time && now.fix?.commands.join() !== before.fix?.commands.join();
  const isNewerFix = !current.edited && now.fix !== undefined && (now.fix.time > (before.fix?.time ?? '') || isReread);
  if (higher.length === 0 && !isNewerFix) return undefined;
  const occurrences = { ...before.occurrences, ...Object.fromEntries(higher) };
  return { ...current, ...(isNewerFix && learned), failure: { ...(isNewerFix ? now : before), occurrences } };
}
