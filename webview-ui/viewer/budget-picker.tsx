import { useState } from 'preact/hooks';
import type { BudgetView } from '../../src/features/gallery/views';
import { formatNumber } from '../../src/support/text';
import { capitalized } from '../gallery/parts';
import { host } from './host';

const choose = (budget: string | number) => host.send({ type: 'setBudget', budget: String(budget) });

/** One size for restores and handoffs, with what each costs. The one that governs the pack on show is selected. */
export function BudgetPicker({ budget, wasRestored }: { budget: BudgetView; wasRestored: boolean }) {
  const { setting, restoreSize } = budget;
  const governsRestore = wasRestored && restoreSize !== 'off';
  const sizes = budget.sizes.filter((size) => !governsRestore || typeof size.budget === 'string');
  return (
    <section aria-label="Size">
      <h2>Size</h2>
      <p class="muted">
        {describeScope(budget)} A larger pack keeps more, but it is sent again with every request and leaves less room.
      </p>
      <div class="sizes" role="radiogroup" aria-label="Size">
        {sizes.map((size) => (
          <Size key={size.budget} size={size} checked={size.budget === (governsRestore ? restoreSize : setting)} />
        ))}
      </div>
      {sizes.some(({ percentLeft }) => percentLeft === null) && (
        <p class="muted">The session's window is not known, so these figures assume a usual one.</p>
      )}
      {!governsRestore && <OtherSize />}
    </section>
  );
}

function describeScope({ setting, restoreSize }: BudgetView): string {
  if (restoreSize === 'off') return 'This sets the size of handoffs. Restores are off.';
  const handoffs = typeof setting === 'number' ? `${formatNumber(setting)} tokens` : capitalized(setting);
  const apart =
    setting === restoreSize ? '' : ` Now restores are ${capitalized(restoreSize)}, and handoffs ${handoffs}.`;
  return `This sets the size of both restores and handoffs.${apart} A restore takes at most a third of the free context.`;
}

function Size({ size, checked }: { size: BudgetView['sizes'][number]; checked: boolean }) {
  const { budget, tokens, isCeiling, percentLeft } = size;
  return (
    <label class="size">
      <span class="name">
        {/* A click on the selected size counts too, since the other setting may differ. */}
        <input type="radio" name="budget" checked={checked} onClick={() => choose(budget)} />
        {typeof budget === 'number' ? 'custom' : budget}
      </span>
      {percentLeft !== null && (
        <span class="meter" aria-hidden>
          <span style={{ width: `${100 - percentLeft}%` }} />
        </span>
      )}
      <span>At most {formatNumber(tokens)} tokens</span>
      <span class="muted">{isCeiling ? 'Only what is likely to be needed' : 'Filled with all that fits'}</span>
      {percentLeft !== null && <span class="muted">Leaves {percentLeft}% or more</span>}
    </label>
  );
}

function OtherSize() {
  const [text, setText] = useState('');
  const chooseText = () => text.trim() && choose(text);
  return (
    <div class="entry">
      <input
        class="field"
        inputMode="numeric"
        aria-label="A budget in tokens"
        placeholder="Tokens, for handoffs only"
        maxLength={40}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={({ key }) => key === 'Enter' && chooseText()}
      />
      <button class="button" disabled={!text.trim()} onClick={chooseText}>
        Set Budget
      </button>
    </div>
  );
}
