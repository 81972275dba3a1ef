import { useState } from 'preact/hooks';
import { FATES, type Fate, type PackView } from '../../src/features/gallery/views';
import { formatNumber } from '../../src/support/text';
import { useSettledEffect } from '../gallery/hooks';
import { formatTime, Notice, withCommands } from '../gallery/parts';
import { BudgetPicker } from './budget-picker';
import { host } from './host';
import { AddressLink, describeFate, fateName, IconButton, PinButton, type TabProps } from './parts';

const ROWS_AT_ONCE = 100;
const LACKS = { newer: 'Not in this pack', 'no-room': 'Did not fit this pack' };

/** What the pack keeps and leaves out, and the two ways to change that: its size and pins. */
export function ReviewTab(props: TabProps) {
  const { model, pack } = props;
  const { total, text, pages } = pack.tokens;
  return (
    <div class="document review" tabIndex={-1}>
      <section class="summary">
        <div>
          <h1>{`${formatNumber(total)} tokens of at most ${formatNumber(pack.budget)}`}</h1>
          <p class="muted">
            {describePurpose(pack)} · {formatNumber(text)} as text and {formatNumber(pages)} as pages · packed{' '}
            <time>{formatTime(pack.createdAt)}</time>
          </p>
        </div>
        <p class="entry">
          <button class="button" onClick={() => host.send({ type: 'run', command: 'review' })}>
            Refresh
          </button>
          {pack.handoff?.status !== 'done' && (
            <button class="button primary" onClick={() => host.send({ type: 'continue' })}>
              Pack & Continue
            </button>
          )}
        </p>
      </section>
      {model.budget && <BudgetPicker budget={model.budget} wasRestored={pack.restore !== undefined} />}
      <Pins {...props} />
      <Events {...props} />
    </div>
  );
}

function describePurpose({ restore, handoff }: PackView): string {
  return restore ? 'Sent by a restore' : handoff ? 'Made for a handoff' : 'Not sent';
}

function Pins({ model: { pins = [], pinWarning, busy }, place: { note }, move }: TabProps) {
  const add = () => note.trim() && host.send({ type: 'pinNote', text: note });
  return (
    <section aria-label="Pinned">
      <h2>Pinned</h2>
      <p class="muted">A pinned event or note stays as text in every later pack of this task.</p>
      <ul>
        {pins.map(({ id, address, label, text, lack }) => (
          <li class="row pin" key={id}>
            {address ? <AddressLink address={address} label={label} /> : <span class="muted">Note</span>}
            <span class="clipped" title={text}>
              {text}
            </span>
            <span class="muted">{lack && LACKS[lack]}</span>
            <IconButton
              icon="close"
              label={`Unpin ${address ?? 'note'}`}
              onClick={() => host.send({ type: 'unpin', id })}
            />
          </li>
        ))}
      </ul>
      {!busy && pins.some(({ lack }) => lack === 'newer') && (
        <Notice icon="warning">
          This pack was made before some of the pins. Refresh packs the session again with them.
        </Notice>
      )}
      {pinWarning && <Notice icon="warning">{withCommands(pinWarning)}</Notice>}
      <div class="entry">
        <input
          class="field"
          aria-label="A note to pin"
          placeholder="Something that the agent must not forget"
          value={note}
          onInput={(event) => move({ note: event.currentTarget.value })}
          onKeyDown={({ key, isComposing }) => key === 'Enter' && !isComposing && add()}
        />
        <button class="button" aria-disabled={!note.trim()} onClick={add}>
          Pin Note
        </button>
      </div>
    </section>
  );
}

function Events({ model: { review, pins }, pack }: TabProps) {
  const [filter, setFilter] = useState<{ fate?: Fate; query: string; limit: number }>({
    query: '',
    limit: ROWS_AT_ONCE,
  });
  const narrow = (changes: Partial<typeof filter>) => setFilter({ ...filter, limit: ROWS_AT_ONCE, ...changes });
  useSettledEffect(() => host.send({ type: 'loadReview', ...filter }), [pack.id, filter]);
  if (!review) return null;
  const chip = (fate: Fate | undefined, name: string, count: number) => (
    <button class="chip" aria-pressed={filter.fate === fate} onClick={() => narrow({ fate })}>
      {name} <span class="count">{formatNumber(count)}</span>
    </button>
  );
  const total = FATES.reduce((sum, fate) => sum + review.counts[fate], 0);
  return (
    <section aria-label="Kept and left out">
      <h2>Kept and left out</h2>
      <p class="muted">Newest first. What is left out stays in the archive, where the agent can look it up.</p>
      <div class="chips">
        {chip(undefined, 'All', total)}
        {FATES.map((fate) => chip(fate, fateName(fate, pack), review.counts[fate]))}
        <input
          class="field"
          aria-label="Filter events"
          placeholder="Filter by text"
          maxLength={500}
          value={filter.query}
          onInput={(event) => narrow({ query: event.currentTarget.value })}
        />
      </div>
      <ul>
        {review.events.map((event) => (
          <li class="row event" key={`${event.address} ${event.label} ${event.summary}`}>
            <AddressLink address={event.address} label={event.label} />
            <span class="kind muted clipped">{event.kind}</span>
            <span class="clipped" title={event.summary}>
              {event.summary}
            </span>
            <span class={`fate ${event.fate}`}>{describeFate(event, pack)}</span>
            <PinButton event={event} pins={pins} />
          </li>
        ))}
      </ul>
      {review.matching === 0 && <p class="muted">No event matches.</p>}
      {review.matching > review.events.length && (
        <button class="link" onClick={() => narrow({ limit: filter.limit + ROWS_AT_ONCE })}>
          Show more ({formatNumber(review.matching - review.events.length)} left)
        </button>
      )}
    </section>
  );
}
