import type { UsageLimit } from '../../../core/history/model';
import { asNumber, asRecord } from '../../../support/json';
import { blocksOf, messageOf, textsOf, type LogRecord } from './records';

/** Any HTTP 429 is a `rate_limit`. Older versions tell a plan's limit from a busy server only in words. */
const LIMIT_WORDS = /hit your [\w' -]*limit|limit reached|out of (?:extra )?usage/i;
const RESET_WORDS = /\bresets ((?:[a-z]{3} \d{1,2}(?:,| at) )?\d{1,2}(?::\d\d)?[ap]m(?: \([\w/+-]+\))?)/i;

/** The limit that this record reports, unless that is known to have been reset. */
export function usageLimitIn(record: LogRecord): UsageLimit | undefined {
  if (record.isApiErrorMessage !== true) return undefined;
  const text = textsOf(blocksOf(messageOf(record).content)).join('\n');
  const isLimit = record.apiError === 'usage_limit_reached' || LIMIT_WORDS.test(text);
  if (record.error !== 'billing_error' && !(isLimit && record.error !== 'invalid_request')) return undefined;
  const seconds = asNumber(asRecord(record.quotaLimits).resetsAt) ?? Number(/\|(\d{10})$/.exec(text)?.[1]);
  if (seconds) return seconds * 1000 > Date.now() ? { resets: seconds * 1000 } : undefined;
  return { resets: RESET_WORDS.exec(text)?.[1] ?? null };
}
