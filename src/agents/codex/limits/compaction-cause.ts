// Codex calls a compaction automatic also where the model was changed, or asked for a new context.
import { asNumber, asRecord, asString } from '../../../support/json';
import { readLinesBackwards } from '../../shared/lines';
import { eventOf, parseRecord, type RolloutRecord } from '../rollouts/records';
import { updateSettings } from '../rollouts/settings';
import { readLaunch } from './launch';

const TAIL = { longestLine: 32 * 1024 * 1024, mostBytes: 64 * 1024 * 1024 };

/** Whether a full context is all that explains the compaction under way or, if it `isWritten`, the latest one. */
export async function compactedAtLimit(rollout: string, isWritten: boolean): Promise<boolean> {
  let isBefore = !isWritten;
  let nextModel: string | undefined;
  /** The input of each request that has been passed, going back. Some versions write a count twice. */
  const requests = new Set<number>();
  for await (const line of readLinesBackwards(rollout, TAIL)) {
    const record = parseRecord(line);
    if (!record) continue;
    const { model } = updateSettings({}, record);
    if (model && requests.size > 0) return model === (nextModel ?? model);
    nextModel ??= model;
    if (!isBefore) {
      isBefore = record.type === 'compacted';
      continue;
    }
    if (requests.size < 2 && asksForNewContext(record)) return false;
    // Codex 0.144 resumes with another model without a record. Where the settings are known, no guess is needed.
    const isBetweenTurns = requests.size === 0 && eventOf(record).name === 'task_started';
    if (isBetweenTurns && readLaunch(rollout).profile !== undefined) return false;
    const input = asNumber(asRecord(asRecord(eventOf(record).body.info).last_token_usage).input_tokens);
    if (input) requests.add(input);
    if (requests.size > 1 && !nextModel) break;
  }
  return true;
}

function asksForNewContext({ type, payload }: RolloutRecord): boolean {
  const script = asString(payload.input) ?? '';
  return type === 'response_item' && (payload.name === 'new_context' || script.includes('tools.new_context('));
}
