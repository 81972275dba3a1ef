import { useState } from 'preact/hooks';
import { MARK_KINDS, type ContextView } from '../../src/features/gallery/views';
import { counted, formatNumber } from '../../src/support/text';
import { host } from './host';
import { formatTime } from './parts';

/** The latest level runs on to the edge, so that the drop after a handoff shows at once. */
const SAMPLES_SHARE = 0.9;
const LISTED_RESTORES = 5;
const ARROW_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** Context use, request by request. Pointing or the arrow keys pick a request, and a click or Enter opens it. */
export function ContextChart({ context }: { context: ContextView }) {
  const { samples, marks } = context;
  const [picked, setPicked] = useState<number>();
  if (samples.length < 2) return <p class="muted">The agent has not reported enough use for a chart.</p>;

  const last = samples.length - 1;
  const peak = Math.max(...samples.map((sample) => sample.usedTokens));
  const top = Math.max(context.window ?? 0, peak, 1);
  const x = (index: number) => (SAMPLES_SHARE * 100 * Math.min(index, last)) / last;
  const y = (index: number) => 100 - (100 * (samples[index]?.usedTokens ?? 0)) / top;
  const line = `${samples.map((_, index) => `${x(index)},${y(index)}`).join(' ')} 100,${y(last)}`;
  const pick = (index: number) => setPicked(Math.max(0, Math.min(last, Math.round(index))));
  const sample = samples[picked ?? last];
  const open = () => sample && host.send({ type: 'openSource', address: sample.address });
  const reading = sample ? describeUse(sample.usedTokens, context.window) : '';

  return (
    <figure class="chart">
      <figcaption>
        <span>{picked === undefined ? 'Latest' : `At ${sample?.address ?? ''}`}</span>
        <span class="muted">{reading}</span>
      </figcaption>
      <div
        class="plot"
        role="slider"
        tabIndex={0}
        aria-label={`Context use over the session, at most ${formatNumber(peak)} tokens`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={picked ?? last}
        aria-valuetext={reading}
        onPointerMove={(event) => pick((last * event.offsetX) / (SAMPLES_SHARE * event.currentTarget.clientWidth))}
        onPointerLeave={() => setPicked(undefined)}
        onBlur={() => setPicked(undefined)}
        onClick={open}
        onKeyDown={({ key }) => {
          if (key === 'Enter') open();
          if (key in ARROW_STEPS) pick((picked ?? last) + (ARROW_STEPS[key] ?? 0));
        }}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          <polygon points={`0,100 ${line} 100,100`} />
          <polyline points={line} />
        </svg>
        {marks.map(({ kind, index }) => (
          <span class={`event-mark ${kind}`} style={{ left: `${x(Math.max(0, index - 0.5))}%` }} />
        ))}
        {picked !== undefined && <span class="cursor" style={{ left: `${x(picked)}%` }} />}
      </div>
      <MarkLegend marks={marks} />
    </figure>
  );
}

function MarkLegend({ marks }: Pick<ContextView, 'marks'>) {
  const entries = MARK_KINDS.flatMap((kind) => {
    const count = marks.filter((mark) => mark.kind === kind).length;
    return count > 0 ? <li class={kind}>{counted(count, kind)}</li> : [];
  });
  return entries.length > 0 ? <ul class="mark-legend muted">{entries}</ul> : null;
}

/** The latest restores, newest first. Each leads to the pack that it sent. */
export function RestoreList({ restores, shownId }: Pick<ContextView, 'restores'> & { shownId: string }) {
  if (restores.length === 0) return null;
  return (
    <ul class="restores" aria-label="Restores">
      {restores
        .slice(-LISTED_RESTORES)
        .reverse()
        .map(({ time, description, packId }) => (
          <li>
            <time class="muted">{formatTime(time)}</time>{' '}
            {packId ? (
              <button
                class="link"
                aria-current={packId === shownId}
                onClick={() => host.send({ type: 'showPack', packId })}
              >
                {description}
              </button>
            ) : (
              description
            )}
          </li>
        ))}
    </ul>
  );
}

function describeUse(tokens: number, window: number | null): string {
  return window ? `${formatNumber(tokens)} of ${formatNumber(window)}` : `${formatNumber(tokens)} tokens`;
}
