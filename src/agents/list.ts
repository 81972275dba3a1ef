// The one file outside an agent's folder that imports from it.
import type { AgentId, Session } from '../core/history/model';
import type { ModelProfile } from '../core/pack/profile';
import type { Agent } from './agent';
import { claude } from './claude';
import { codex } from './codex';

const BY_ID: Record<AgentId, Agent> = { codex, claude };

export const AGENTS = Object.values(BY_ID);

/** The one that is meant where a command, or something stored, names none. */
export const DEFAULT_AGENT = codex;

/** For a message that holds for whichever the user has. */
export const ANY_AGENT = AGENTS.map(({ name }) => name).join(' or ');

export function agentOf({ agent }: { agent: AgentId }): Agent {
  return BY_ID[agent];
}

/** The pages and prices of the model that a session last used. */
export function sessionProfile({ meta, settings }: Pick<Session, 'meta' | 'settings'>): ModelProfile {
  return agentOf(meta).profileOf(settings.model);
}
