const FOCUSABLE = 'button, input, [tabindex="0"]';

/** The focused element and its ancestors, each with its place among its siblings. */
let trail: { element: Element; index: number }[] = [];
/** The user has come here, and has not yet put the focus anywhere. */
let hasJustArrived = true;

/** The focus starts on the page, comes back after a visit to another editor, and outlives the control that has it. */
export function keepFocus(): void {
  document.addEventListener('focusin', (event) => {
    const elements = event.composedPath().filter((target) => target instanceof Element);
    trail = elements.map((element) => ({
      element,
      index: [...(element.parentElement?.children ?? [])].indexOf(element),
    }));
    hasJustArrived &&= event.target === content();
  });
  addEventListener('focus', placeFocus);
  new MutationObserver(placeFocus).observe(document.body, {
    childList: true,
    subtree: true,
    attributeFilter: ['class'],
  });
}

/** What the user asked for may still be loading, so the focus follows the content until they move it. */
export function focusContent(): void {
  hasJustArrived = true;
  placeFocus();
}

function content(): HTMLElement | null {
  return document.querySelector('mark.current[tabindex]') ?? document.querySelector('.panel > [tabindex]');
}

function placeFocus(): void {
  if (!document.hasFocus() || (!hasJustArrived && document.activeElement !== document.body)) return;
  const last = trail[0]?.element;
  const earlier = last instanceof HTMLElement && last.isConnected ? last : successor();
  (hasJustArrived ? content() : earlier)?.focus({ preventScroll: true });
}

/** What has taken the place of a control that was removed, as Unpin is with its row. */
function successor(): HTMLElement | null | undefined {
  const successors = trail.flatMap(({ element: parent }, depth) => {
    const sibling = [...parent.children].slice(0, (trail[depth - 1]?.index ?? 0) + 1).at(-1);
    return parent.isConnected ? [sibling, parent] : [];
  });
  return successors.map((one) => one?.querySelector<HTMLElement>(FOCUSABLE)).find(Boolean);
}
