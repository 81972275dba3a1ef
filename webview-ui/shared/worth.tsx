import { partsOf, totalOf, WORTH_PARTS, type WorthView } from '../../src/features/follow-up/describe';
import { formatNumber } from '../../src/support/text';
import './worth.css';

/** What followed a restore, on one scale with what followed compactions that had none. */
export function Worth({ worth: { sentence, bars, caveat } }: { worth: WorthView }) {
  const scale = Math.max(1, ...bars.map(totalOf));
  return (
    <div class="worth">
      <p>{sentence}</p>
      {bars.map((bar) => {
        const parts = partsOf([bar]).map((part) => ({
          part,
          text: `${WORTH_PARTS[part]}: about ${formatNumber(bar.parts[part])} tokens`,
        }));
        return (
          <figure key={bar.label}>
            <figcaption>
              <span>{bar.label}</span>
              <span class="muted">~{formatNumber(totalOf(bar))} tokens</span>
            </figcaption>
            <div class="worth-bar" role="img" aria-label={parts.map(({ text }) => text).join('. ') || 'None'}>
              {parts.map(({ part, text }) => (
                <span class={`worth-${part}`} title={text} style={{ width: `${(100 * bar.parts[part]) / scale}%` }} />
              ))}
            </div>
          </figure>
        );
      })}
      <ul class="muted" aria-hidden="true">
        {partsOf(bars).map((part) => (
          <li key={part}>
            <span class={`worth-${part}`} />
            {WORTH_PARTS[part]}
          </li>
        ))}
      </ul>
      <p class="muted">{caveat}</p>
    </div>
  );
}
