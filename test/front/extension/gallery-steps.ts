import assert from 'node:assert/strict';
import { eventually, eventuallyShows } from '../../harness/eventually';

/** What a person can do and see in the gallery, the viewer and the transcript. */
export function galleryStepsIn(editor) {
  const gallery = () => editor.webview('.gallery');
  const viewer = () => editor.webview('.viewer');
  const shows = async (view, selector, expected) =>
    eventuallyShows(async () => (await view()).locator(selector).first().innerText({ timeout: 2000 }), expected);
  const openTab = async (name) => (await viewer()).getByRole('tab', { name }).click();
  const closeTranscript = () => editor.runCommand('View: Close All Editors in Group');
  /** The links above one event of the transcript. They are drawn anew as the view settles, so a click may need another try. */
  const follow = (address, title) =>
    eventually(() => {
      const logLine = editor.page.getByText(`Log line ${address.slice(1)}`, { exact: true });
      const links = editor.page.locator('.codelens-decoration', { has: logLine });
      return links.locator('a', { hasText: title }).click({ timeout: 5000 });
    });
  /** The text from the cursor to the end of its line, which must be the one that is marked. */
  const assertCursorAt = (expected) =>
    eventually(async () => {
      const group = editor.page.locator('.editor-group-container.active');
      const cursor = await group.locator('.cursors-layer .cursor').boundingBox();
      const marks = await group.locator('.view-overlays [class*=TextEditorDecorationType]').all();
      const colours = await Promise.all(
        marks.map(
          async (mark) =>
            [await mark.boundingBox(), await mark.evaluate((one) => getComputedStyle(one).borderTopWidth)] as const,
        ),
      );
      assert.ok(
        colours.some(([box, border]) => Math.abs(box.y - cursor.y) < 3 && border !== '0px'),
        'The line is marked.',
      );
      const rest = await group.locator('.cursors-layer .cursor').evaluate(
        (cursorElement, [x, y]) => {
          // The cursor itself lies over the point, and would be found instead of the text.
          cursorElement.style.pointerEvents = 'none';
          const range = document.caretRangeFromPoint(x, y);
          range.setEndAfter(range.startContainer.parentElement.closest('.view-line'));
          return range.toString().replaceAll('\u00A0', ' ');
        },
        [cursor.x + 1, cursor.y + cursor.height / 2],
      );
      assert.equal(rest.slice(0, expected.length), expected);
    });
  /** Searches from the side bar, with no pause before Enter, and clicks the first letter of the hit. */
  const clickOnPage = async (query) => {
    const field = (await gallery()).getByLabel('Search this pack');
    await field.fill(query);
    await field.press('Enter');
    const frame = await viewer();
    await eventually(async () => assert.equal(await frame.getByLabel('Search this pack').inputValue(), query));
    await shows(viewer, '.search', /1 of \d/);
    const hit = frame.locator('.current rect').first();
    const [x, y] = [await hit.getAttribute('x'), await hit.getAttribute('y')].map(Number);
    await frame.locator('.sheet img').waitFor();
    await frame.locator('.sheet').click({ position: { x: x + 2, y: y + 4 } });
  };
  const focused = async () =>
    (await viewer()).evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.tagName);
  const hasFocus = (expected) =>
    eventuallyShows(
      async () => ((await (await viewer()).evaluate(() => document.hasFocus())) ? focused() : ''),
      expected,
    );
  return { gallery, viewer, shows, openTab, closeTranscript, follow, assertCursorAt, clickOnPage, focused, hasFocus };
}
