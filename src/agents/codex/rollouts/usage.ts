import { asNumber, asRecord, asString } from '../../../support/json';
import type { Place } from '../../../core/history/events';
import type { UsageSample } from '../../../core/history/model';
import { partTexts } from './messages';
import { eventOf, type RolloutRecord } from './records';
import { windowTokensIn } from './status';
import { RESTORE_TAG } from '../../shared/tags';

type Position = Pick<UsageSample, 'eventCount' | 'inherited' | 'holdsPack'>;

export interface UsageState {
  previous: string;
  /** A request that has been recorded and has had no count yet. */
  uncounted?: UsageSample;
  /** The count of the request that called `restore` follows the pack, so only the model's next words show it was sent. */
  pack: 'absent' | 'returned' | 'sent';
}

export function startUsageState(): UsageState {
  return { previous: '', pack: 'absent' };
}

/**
 * Collects Codex's token counts, each once: some versions write every count twice, and newer ones write a
 * `token_usage_record` before it. For a compaction's own request they write only that, and its sample gets the
 * compaction's address.
 */
export class UsageLog {
  constructor(
    private readonly samples: UsageSample[],
    private readonly state: UsageState,
  ) {}

  observe(record: RolloutRecord, place: Place, where: Position): void {
    const holdsPack = this.state.pack === 'sent' || (this.state.pack === 'returned' && record.type === 'compacted');
    const position = holdsPack ? { ...where, holdsPack } : where;
    this.followPack(record);
    if (record.type === 'token_usage_record') {
      if (this.state.uncounted) this.samples.push(this.state.uncounted);
      this.state.uncounted = sampleOf(asRecord(record.payload.usage), place, position);
    } else if (record.type === 'compacted' && this.state.uncounted) {
      this.samples.push({ ...this.state.uncounted, address: place.address, ...position });
      this.state.uncounted = undefined;
    } else if (eventOf(record).name === 'token_count') this.addCount(record, place, position);
  }

  private followPack({ type, payload }: RolloutRecord): void {
    if (type === 'compacted') this.state.pack = 'absent';
    if (type !== 'response_item') return;
    if (this.state.pack === 'absent' && returnsPack(payload.output)) this.state.pack = 'returned';
    else if (
      this.state.pack === 'returned' &&
      (payload.role === 'assistant' || asString(payload.type)?.endsWith('_call'))
    )
      this.state.pack = 'sent';
  }

  private addCount(record: RolloutRecord, place: Place, position: Position): void {
    const info = asRecord(eventOf(record).body.info);
    const sample = sampleOf(asRecord(info.last_token_usage), place, position);
    if (!sample) return;
    if (sample.inputTokens === this.state.uncounted?.inputTokens) this.state.uncounted = undefined;
    const runningTotal = asNumber(asRecord(info.total_token_usage).total_tokens);
    const fingerprint = [sample.usedTokens, sample.inputTokens, runningTotal].join();
    if (fingerprint === this.state.previous) return;
    this.state.previous = fingerprint;
    this.samples.push({ ...sample, windowTokens: windowTokensIn(record) });
  }
}

function returnsPack(output: unknown): boolean {
  return partTexts(output).some((text) => text.includes(RESTORE_TAG) && text.includes('Pack id: '));
}

function sampleOf(
  usage: Record<string, unknown>,
  { address, time }: Place,
  position: Position,
): UsageSample | undefined {
  const usedTokens = asNumber(usage.total_tokens);
  if (!usedTokens) return undefined;
  return {
    address,
    time,
    ...position,
    usedTokens,
    inputTokens: asNumber(usage.input_tokens) ?? 0,
    cachedTokens: asNumber(usage.cached_input_tokens) ?? 0,
    outputTokens: asNumber(usage.output_tokens) ?? 0,
    reasoningTokens: asNumber(usage.reasoning_output_tokens) ?? 0,
  };
}
