import type { History } from '../../../core/pack/history';
import { storePath } from '../../../support/locations';
import { FollowedHistory } from './followed-history';

/** An editor's window seldom has more sessions at work. One that is dropped starts again from its cache. */
const MOST_FOLLOWED = 8;

const followed = new Map<string, FollowedHistory>();

/** The one object in this process that follows a log. */
export function openHistory(sessionPath: string): FollowedHistory {
  const key = `${storePath()}\n${sessionPath}`;
  const history = followed.get(key) ?? new FollowedHistory(sessionPath);
  followed.delete(key);
  followed.set(key, history);
  for (const old of [...followed.keys()].slice(0, -MOST_FOLLOWED)) followed.delete(old);
  return history;
}

export function loadHistory(sessionPath: string, signal?: AbortSignal): Promise<History> {
  return openHistory(sessionPath).whole(signal);
}
