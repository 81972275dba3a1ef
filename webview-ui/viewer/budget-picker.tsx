import { useState } from 'preact/hooks';
import type { BudgetView } from '../../src/features/gallery/views';
import { formatNumber } from '../../src/support/text';
import { host } from './host';

/** The `packedin.budget` setting, with what each size costs. */
export function BudgetPicker({ budget: { setting, sizes } }: { budget: BudgetView }) {
  const [custom, setCustom] = useState('');
  const choose = (budget: string | number) => host.send({ type: 'setBudget', budget: String(budget) });
  const chooseCustom = () => custom.trim() && choose(custom);
  return (
    <section aria-label="Budget">
      <h2>Budget</h2>
      <p class="muted">A larger pack keeps more, but it is sent again with every request and leaves less room.</p>
      <div class="sizes" role="radiogroup" aria-label="Budget">
        {sizes.map(({ budget, tokens, percentLeft }) => (
          <label class="size" key={budget}>
            <span class="name">
              <input type="radio" name="budget" checked={budget === setting} onChange={() => choose(budget)} />
              {typeof budget === 'number' ? 'custom' : budget}
            </span>
            {percentLeft !== null && (
              <span class="meter" aria-hidden>
                <span style={{ width: `${100 - percentLeft}%` }} />
              </span>
            )}
            <span>Up to {formatNumber(tokens)} tokens a request</span>
            {percentLeft !== null && <span class="muted">Leaves about {percentLeft}% of the context</span>}
          </label>
        ))}
      </div>
      <div class="entry">
        <input
          class="field"
          inputMode="numeric"
          aria-label="A budget in tokens"
          placeholder="Other, in tokens"
          maxLength={40}
          value={custom}
          onInput={(event) => setCustom(event.currentTarget.value)}
          onKeyDown={({ key }) => key === 'Enter' && chooseCustom()}
        />
        <button class="button" disabled={!custom.trim()} onClick={chooseCustom}>
          Set Budget
        </button>
      </div>
    </section>
  );
}
