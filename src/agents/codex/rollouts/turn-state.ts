import { asRecord, asString } from '../../../support/json';
import type { SessionMeta } from '../../../core/history/model';
import { eventOf, type RolloutRecord } from './records';

/** From 0.118 on, every rollout that we know marks where turns start and end. */
const FIRST_MINOR_VERSION_WITH_MARKERS = 118;

/** Follows whether a turn is open. */
export class TurnState {
  inFlight = false;
  private sawMarker = false;
  private readonly writesMarkers: boolean;

  constructor({ codexVersion = '' }: SessionMeta) {
    const [major = 0, minor = 0] = codexVersion.split('.').map(Number);
    this.writesMarkers = major > 0 || minor >= FIRST_MINOR_VERSION_WITH_MARKERS;
  }

  observe(record: RolloutRecord): void {
    const { name } = eventOf(record);
    if (['task_started', 'task_complete', 'turn_aborted'].includes(name)) {
      this.sawMarker = true;
      this.inFlight = name === 'task_started';
    } else if (!this.sawMarker && record.type === 'response_item' && !isInjected(record)) {
      // A long turn's start may be out of sight of the tail. Without markers, an answer is what ends a turn.
      this.inFlight = this.writesMarkers || record.payload.role !== 'assistant';
    }
  }
}

function isInjected({ payload }: RolloutRecord): boolean {
  const turnId = asString(asRecord(payload.internal_chat_message_metadata_passthrough).turn_id);
  return turnId?.startsWith('auto-compact') ?? false;
}
