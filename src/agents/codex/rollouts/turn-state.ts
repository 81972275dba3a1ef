import { asRecord, asString } from '../../../support/json';
import type { SessionMeta } from '../../../core/history/model';
import { eventOf, type RolloutRecord } from './records';

/** From 0.118 on, every rollout that we know marks where turns start and end. */
const FIRST_MINOR_VERSION_WITH_MARKERS = 118;

export interface TurnState {
  inFlight: boolean;
  sawMarker: boolean;
  writesMarkers: boolean;
}

export function startTurnState({ agentVersion = '' }: SessionMeta): TurnState {
  const [major = 0, minor = 0] = agentVersion.split('.').map(Number);
  return { inFlight: false, sawMarker: false, writesMarkers: major > 0 || minor >= FIRST_MINOR_VERSION_WITH_MARKERS };
}

/** Follows whether a turn is open. */
export function observeTurn(turn: TurnState, record: RolloutRecord): void {
  const { name } = eventOf(record);
  if (['task_started', 'task_complete', 'turn_aborted'].includes(name)) {
    turn.sawMarker = true;
    turn.inFlight = name === 'task_started';
  } else if (!turn.sawMarker && record.type === 'response_item' && !isInjected(record)) {
    // A long turn's start may be out of sight of the tail. Without markers, an answer is what ends a turn.
    turn.inFlight = turn.writesMarkers || record.payload.role !== 'assistant';
  }
}

function isInjected({ payload }: RolloutRecord): boolean {
  const turnId = asString(asRecord(payload.internal_chat_message_metadata_passthrough).turn_id);
  return turnId?.startsWith('auto-compact') ?? false;
}
