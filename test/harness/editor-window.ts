import assert from 'node:assert/strict';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { eventually, eventuallyShows, PATIENCE_MS } from './eventually';

const SCREENSHOTS = path.resolve(__dirname, '../../test-results');

/**
 * What a person can do and see in one window. Each step waits for what it needs. Where a step takes text, a string
 * matches any part of it, and a regular expression works too.
 */
export class EditorWindow {
  /** For whatever the steps do not cover. */
  page: Page;

  async attach(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    await page
      .locator('.activitybar [aria-label^="PackedIn"]')
      .first()
      .waitFor({ timeout: 3 * PATIENCE_MS });
    return this;
  }

  /** Unless the page gets to say goodbye, code-server keeps its extension host running for hours. */
  close() {
    return this.page.close({ runBeforeUnload: true });
  }

  async reload() {
    await Promise.all([this.page.waitForEvent('load'), this.runCommand('Developer: Reload Window')]);
    await this.attach(this.page);
  }

  /** Does something in another program. A headless page always has the focus, so it is told that it has not. */
  async whileAway(work) {
    const setFocus = async (focused) => {
      await this.page.evaluate(
        `document.hasFocus = () => ${focused}; document.dispatchEvent(new Event('visibilitychange'))`,
      );
      // No step can see when the extension host has heard of it.
      await sleep(500);
    };
    await setFocus(false);
    return work().finally(() => setFocus(true));
  }

  /** Runs a command by its whole title in the palette, such as "PackedIn: Doctor". */
  async runCommand(title) {
    const row = this.quickPickRows().filter({ has: this.page.getByText(title, { exact: true }) });
    // The palette does not refresh while it is open, and a command appears only once its extension is known.
    await eventually(async () => {
      // A key pressed inside a webview or a terminal may never reach the workbench.
      await this.page.locator('.part.statusbar').focus();
      await this.page.keyboard.press('F1');
      await this.quickInput().locator('.quick-input-box input').fill(`>${title}`, { timeout: 5000 });
      await row.first().waitFor({ timeout: 5000 });
    });
    await row.first().click();
  }

  /** The open quick pick or input box. */
  quickInput() {
    return this.page.locator('.quick-input-widget:visible');
  }

  quickPickRows() {
    return this.quickInput().locator('.quick-input-list .monaco-list-row');
  }

  /** Chooses a row of the open quick pick. */
  async pick(label) {
    // The pointer rests where the palette's row was, and the hover that it brings up covers the next row.
    await this.page.mouse.move(0, 0);
    await this.quickPickRows().filter({ hasText: label }).first().click();
  }

  /** Waits for the input box whose title, prompt or placeholder has `question`, types `text` and presses Enter. */
  async answer(question, text) {
    const input = this.quickInput().locator('.quick-input-box input');
    const shown = async () => `${await this.quickInput().innerText()}\n${await input.getAttribute('placeholder')}`;
    await eventuallyShows(shown, question);
    await input.fill(text);
    await input.press('Enter');
  }

  /** Waits for a notification and gives its message. */
  notification(text) {
    return this.toast(text).locator('.notification-list-item-message').innerText();
  }

  /** The messages of the notifications that are on screen now. */
  notifications() {
    return this.page.locator('.notification-toast .notification-list-item-message').allInnerTexts();
  }

  async clickNotification(text, button) {
    await this.toast(text).getByRole('button', { name: button, exact: true }).click();
  }

  /** VS Code shows no more than three new notifications in 800 ms, and a test can be faster than any user. */
  letToastsThrough() {
    return sleep(800);
  }

  clearNotifications() {
    return this.runCommand('Notifications: Clear All Notifications');
  }

  /** Clicks a button of a modal dialog, and gives the dialog's text. */
  async answerDialog(text, button) {
    const dialog = this.page.locator('.monaco-dialog-box').filter({ hasText: text });
    const shown = await dialog.innerText();
    await dialog.getByRole('button', { name: button, exact: true }).click();
    return shown;
  }

  /** Waits for an item of the status bar and gives it. */
  statusItem(text) {
    return visible(this.page.locator('.statusbar-item').filter({ hasText: text }));
  }

  /** The text of the tooltip of a status item or a tree row. */
  async tooltip(element) {
    const hover = this.page.locator('.monaco-hover:visible').last();
    const text = await eventually(async () => {
      await this.page.mouse.move(640, 200);
      await element.hover();
      return hover.innerText({ timeout: 5000 });
    });
    await this.page.mouse.move(640, 200);
    return text;
  }

  /** Shows PackedIn's side bar. */
  async openSideBar() {
    const tab = this.page.locator('.activitybar .action-item').filter({ has: this.page.getByLabel(/^PackedIn/) });
    if (!(await tab.getAttribute('class')).includes('checked')) await tab.click();
  }

  /** Opens PackedIn's page in the Extensions view, and gives the frame with its README. */
  async openExtensionPage() {
    await this.page.locator('.activitybar [aria-label^="Extensions"]').first().click();
    await this.page.locator('.extension-list-item', { hasText: 'PackedIn' }).first().click();
    return this.webview('h1:text-is("PackedIn")');
  }

  /** A view of the side bar by its title, for its welcome content and its title's buttons. */
  view(title) {
    const header = this.page.locator('.pane-header .title', { hasText: title });
    return this.page.locator('.sidebar .pane').filter({ has: header });
  }

  /** Waits for a row of a tree in the side bar and gives it. */
  treeRow(text) {
    return visible(this.page.locator('.sidebar .monaco-list-row').filter({ hasText: text }));
  }

  /** The text of the tree rows that are on screen now, from the top. */
  treeRows() {
    return this.page
      .locator('.sidebar .monaco-list-row')
      .evaluateAll((rows) =>
        rows
          .sort((first, second) => first.getBoundingClientRect().top - second.getBoundingClientRect().top)
          .map((row) => row.textContent),
      );
  }

  /** Waits until no row of the side bar has this text. */
  treeRowGone(text) {
    return this.page
      .locator('.sidebar .monaco-list-row')
      .filter({ hasText: text })
      .first()
      .waitFor({ state: 'hidden' });
  }

  /**
   * Chooses an entry of a tree row's context menu. A command gets no row while its tree is redrawn, so after a change
   * wait until the tree shows it. A notification or a file tells of it sooner.
   */
  async chooseFromMenu(rowText, entry) {
    await this.pointInMenu(rowText, entry);
    await this.page.keyboard.press('Enter');
  }

  /** Opens a tree row's context menu, with an entry ready for Enter. */
  async pointInMenu(rowText, entry) {
    // A menu closes when the tree below it is redrawn.
    await eventually(async () => {
      const item = this.page.getByRole('menuitem', { name: entry }).first();
      if (!(await item.isVisible())) await (await this.treeRow(rowText)).click({ button: 'right' });
      // It ignores the mouse for a moment after it opens, but not the keyboard.
      await item.hover({ timeout: 10_000 });
    });
  }

  /** Waits for the visible webview in which `selector` matches, and gives its frame. */
  webview(selector = 'body') {
    return eventually(async () => {
      for (const outer of await this.page.locator('iframe.webview.ready:visible').elementHandles()) {
        const inner = await (await outer.contentFrame()).$('#active-frame');
        const frame = await inner?.contentFrame();
        if (await frame?.locator(selector).count()) return frame;
      }
      return assert.fail(`No webview shows ${selector}.`);
    });
  }

  /** Waits until the page with a command's result shows `expected`, and gives its text. */
  resultText(expected) {
    return eventuallyShows(
      async () => (await this.webview('body > h1')).locator('body').innerText({ timeout: 5000 }),
      expected,
    );
  }

  /** Waits until the part of the active text editor that is on screen has `expected`, and gives that text. */
  editorText(expected) {
    return this.shownLines('.editor-group-container.active .editor-instance .view-line', expected);
  }

  /** Waits until the visible terminal shows `expected`, and gives its screen. */
  terminalText(expected) {
    return this.shownLines('.terminal-wrapper.active .xterm-rows > div', expected);
  }

  /** Types a line into the visible terminal. */
  async typeInTerminal(text, { enter = true } = {}) {
    await this.page.locator('.terminal-wrapper.active .xterm-helper-textarea').focus();
    // Playwright types a capital without holding Shift, which Codex's keyboard protocol reads as a small letter.
    await this.page.keyboard.insertText(text);
    // The terminal may wrap the line anywhere.
    const unbroken = (typed) => typed.replace(/\s/g, '');
    await eventuallyShows(async () => unbroken(await this.terminalText('')), unbroken(text));
    if (!enter) return;
    // Codex takes an Enter that follows typing within a tenth of a second for part of a paste.
    await sleep(400);
    await this.page.keyboard.press('Enter');
  }

  /** Saves the window, or one element of it, in test-results/, and gives the file's path. */
  async screenshot(name, element = this.page) {
    const file = path.join(SCREENSHOTS, `${name.replace(/\W+/g, '-').slice(0, 100)}.png`);
    await element.screenshot({ path: file });
    return file;
  }

  private toast(text) {
    const message = this.page.locator('.notification-list-item-message', { hasText: text });
    return this.page.locator('.notification-toast').filter({ has: message }).first();
  }

  private shownLines(selector, expected) {
    const read = () =>
      this.page.locator(selector).evaluateAll((lines) =>
        lines
          .sort((first, second) => first.getBoundingClientRect().top - second.getBoundingClientRect().top)
          .map((line) => line.textContent.replaceAll('\u00A0', ' ').trimEnd())
          .join('\n'),
      );
    return eventuallyShows(read, expected);
  }
}

async function visible(locator) {
  await locator.first().waitFor();
  return locator.first();
}
