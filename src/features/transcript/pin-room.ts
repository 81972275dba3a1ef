import { sessionProfile } from '../../agents/list';
import { openHistory } from '../../agents/shared/history/open';
import { readStatus, relocateLog } from '../../agents/shared/sessions/log';
import { renderSections } from '../../core/briefing/section';
import { textCost } from '../../core/briefing/sections/fit';
import { budgetTokens } from '../../core/pack/budget';
import { roomForPins } from '../../core/pack/kept-sections';
import { pinSections } from '../../core/pack/pins';
import { formatNumber } from '../../support/text';
import { estimateTokensAfter, roomForRestore } from '../restore/allowance';
import { readRestoreSize } from '../restore/settings';
import { pinsOf } from './pin-tasks';
import type { HistorySource } from './source';

/** A warning if the session's next restore would not hold all its pins. */
export async function warnOfPins({ sessionPath }: HistorySource): Promise<string | null> {
  const [path, size] = [sessionPath && (await relocateLog(sessionPath)), await readRestoreSize()];
  const pins = path && size !== 'off' ? await pinsOf({ sessionPath: path }) : [];
  if (!path || size === 'off' || pins.length === 0) return null;

  const [session, { usedTokens, tokensBeforeCompaction }] = [await openHistory(path).session(), await readStatus(path)];
  const limit = tokensBeforeCompaction ? tokensBeforeCompaction + (usedTokens ?? 0) : session.windowTokens;
  const most = limit ? roomForRestore(limit, estimateTokensAfter(session)) : Infinity;
  const { usualWindowTokens, textPrice } = sessionProfile(session);
  const wanted = budgetTokens(size, session.windowTokens ?? usualWindowTokens);
  const cost = textCost(renderSections(pinSections(pins))) * textPrice;
  const room = Math.max(0, roomForPins(Math.min(wanted, most) / textPrice) * textPrice);
  if (cost <= room) return null;
  const larger = size !== 'full' && wanted < most;
  return (
    `The pins take about ${formatNumber(cost)} tokens, and a ${size} restore has room for about ${formatNumber(room)}. ` +
    'It will send those that fit, and only name the rest. ' +
    `Unpin something${larger ? ', or choose a larger size in Review or with `packedin setup --restore`' : ''}.`
  );
}
