import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { storeCheckpoint } from '../../../src/core/checkpoint/store';
import { recordWorkTree } from '../../../src/core/work-tree/record';
import { listPacks } from '../../../src/core/pack/store';
import { CODEX_PROGRAMS } from '../../harness/codex';
import { useEditor } from '../../harness/editor';
import { eventually, eventuallyShows } from '../../harness/eventually';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { story } from '../../harness/story';
import { liveSession, tokensAt } from './live-session';
import { claudeLog } from '../../harness/claude-log-builder';

const packsOf = async ({ threadId }) => (await listPacks()).filter(({ manifest }) => manifest.threadId === threadId);

describe('the gauge, the sessions view and the first run, in a workspace of two folders', () => {
  const [api, web] = [scratchFolder('api'), scratchFolder('web')];
  let first, second;
  const editor = useEditor(() => {
    process.env.CODEX_HOME = path.join(useFreshHomes().codexHome, 'not-yet');
    const folder = path.join(scratchFolder(), 'both.code-workspace');
    fs.writeFileSync(folder, JSON.stringify({ folders: [{ path: api }, { path: web, name: 'web' }] }));
    const settings = { 'packedin.autopilot': 'off', 'packedin.warnAtPercent': 0 };
    return { folder, settings, env: { PACKEDIN_CODEX: CODEX_PROGRAMS.new } };
  });
  const gauge = (text) => editor.statusItem(`Codex ${text}`);

  const step = story();

  step(
    'opens a walkthrough from the welcome content, which starts with Connect and ticks no step that was cancelled',
    async () => {
      // In a narrower window VS Code leaves out a step's picture.
      await editor.page.setViewportSize({ width: 1500, height: 1100 });
      await editor.openSideBar();
      await editor.view('Sessions').getByText('take the tour').click();
      await editor.page.locator('.getting-started-step', { hasText: 'Connect your agent' }).click();
      // The editor may draw the step again, in a new frame.
      await eventually(async () => (await editor.webview('svg')).getByText('compaction').waitFor());
      await editor.page
        .locator('.getting-started-step.expanded')
        .getByRole('button', { name: 'Connect your agent' })
        .last()
        .click();
      await editor.pick('Cancel');
    },
  );

  step('packs a sample session, which says what it is and is never handed off', async () => {
    await editor.view('Sessions').getByRole('button', { name: 'Try it on a sample session' }).click();
    await editor.treeRow(/^Pack\s*\d+ pages/);
    const tooltip = await editor.tooltip(await editor.statusItem(/Sample \d+% left/));
    assert.match(tooltip, /^Sample session \(made up\)[^]*After a pack: about \d\d,\d00 tokens/);
    for (const command of ['Pack & Continue', 'Resume Session in Terminal']) {
      await editor.runCommand(`PackedIn: ${command}`);
      await editor.notification('The sample is made up');
      await editor.clearNotifications();
    }
    await editor.runCommand('PackedIn: Get Started');
    const ticked = editor.page.locator('.getting-started-step > .complete');
    await ticked.first().waitFor();
    assert.deepEqual(
      await ticked.evaluateAll((ticks) => ticks.map((tick) => tick.dataset.doneStepId.split('#').at(-1))),
      ['sample'],
    );
    await editor.screenshot('gauge-sample');
    await editor.runCommand('View: Close All Editors');
  });

  step('leaves the sample for the first real session, and follows it as it grows', async () => {
    first = liveSession('Fix the invoice totals', tokensAt(10), { cwd: api }, '2026/12/31');
    await gauge('90% left');
    first.write((writer) => writer.user('Go on.').count(100_000));
    const item = await gauge('64% left');
    assert.match(await item.getAttribute('aria-label'), /^Codex 64% left, Fix the invoice totals/);
    const tooltip = await editor.tooltip(item);
    assert.match(tooltip, /Used: 100,000 of 258,400 tokens\s+Codex compacts in about 144,800 tokens/);
    assert.match(tooltip, /After a pack: up to about 68,500 tokens, 77% left\s+A handoff costs up to about 237,000/);
    first.write((writer) => writer.interrupt());
  });

  step(
    "moves to the other folder's session on the next day, but not to a subagent, a script or a stranger",
    async () => {
      second = liveSession('Restyle the checkout page', tokensAt(20), { cwd: web }, '2027/01/01');
      await gauge('80% left');
      liveSession('A subagent', tokensAt(31), { cwd: web, meta: { source: { subagent: 'review' } } });
      liveSession('Another project', tokensAt(32), { cwd: scratchFolder() });
      liveSession('A script', tokensAt(33), { cwd: web, meta: { source: 'exec' } });
      await editor.treeRow(/A script\s*Codex · 67% left · exec · web/);
      await gauge('80% left');
      assert.doesNotMatch((await editor.treeRows()).join(), /subagent|Another project/);
    },
  );

  step('follows a revert into its new file', async () => {
    const reverted = rollout({ cwd: web, threadId: second.threadId, clock: Date.now }).user(
      'Restyle the checkout page',
    );
    reverted.count(tokensAt(5)).interrupt();
    second.path = second.path.replace('.jsonl', '_019bb160-0000-7000-8000-000000000001.jsonl');
    fs.writeFileSync(second.path, `${reverted.lines.join('\n')}\n`);
    await gauge('95% left');
    assert.equal((await editor.treeRows()).filter((row) => row.includes('Restyle')).length, 1);
  });

  step('stays on a pinned session, also after a reload', async () => {
    await (await gauge('95% left')).click();
    await editor.pick('Pin a session');
    await editor.pick('Fix the invoice totals');
    await gauge('64% left');
    liveSession('A newer one', tokensAt(40), { cwd: api });
    await editor.treeRow('A newer one');
    await editor.reload();
    await gauge('64% left');
    await editor.runCommand('PackedIn: Unpin Session');
    await gauge('60% left');
  });

  step('refreshes one draft after each turn past half the window', async () => {
    assert.deepEqual(await packsOf(first), []);
    first.turn(tokensAt(55));
    const draft = await eventually(async () => (await packsOf(first))[0] ?? assert.fail('There is no draft.'));
    first.turn(tokensAt(60));
    await eventually(async () => {
      const counts = (await packsOf(first)).map(({ manifest }) => manifest.context.before);
      assert.deepEqual(counts, [tokensAt(60)]);
    });
    assert.ok(!fs.existsSync(draft.dir));
    await editor.treeRow('Draft pack');
  });

  step('packs, lists a checkpoint that another process wrote, and deletes a pack', async () => {
    await editor.chooseFromMenu('Fix the invoice totals', 'Pack Session');
    await editor.notification(/^Packed "Fix the invoice totals" from 159,840 into/);
    const workTree = await recordWorkTree(api, []);
    const checkpoint = { threadId: first.threadId, reason: 'Totals are right', next: 'Refunds', handoff: false };
    await storeCheckpoint({ ...checkpoint, author: 'agent', workTree });
    assert.match(await editor.tooltip(await editor.treeRow('Totals are right')), /Next: Refunds/);
    await editor.chooseFromMenu(/^Pack\s*text only/, 'Delete Pack');
    await editor.answerDialog('can be packed again', 'Delete');
    await eventually(async () => assert.doesNotMatch((await editor.treeRows()).join(), /text only/));
    assert.deepEqual(await packsOf(first), []);
  });

  step('opens the transcript of a session', async () => {
    await editor.chooseFromMenu('A newer one', 'Open Transcript');
    await editor.editorText('All 12 tests pass.');
  });

  step('does not take a row that went while its menu was open for the active session', async () => {
    const { path: file } = liveSession('Soon archived', tokensAt(45), { cwd: api });
    await gauge('55% left');
    await editor.pointInMenu('Soon archived', 'Pin Session to Gauge');
    fs.rmSync(file);
    await editor.treeRowGone('Soon archived');
    await editor.page.keyboard.press('Enter');
    await editor.notification('The view changed under that row');
  });

  step('prunes old packs when the size setting is lowered', async () => {
    const [sample] = await listPacks();
    const manifest = path.join(sample.dir, 'manifest.json');
    fs.writeFileSync(manifest, fs.readFileSync(manifest, 'utf8').replace(sample.manifest.createdAt, '2026-01-01'));
    editor.changeSettings({ 'packedin.storeSizeMB': 0 });
    await eventuallyShows(() => editor.log(), `Pruned 1 pack: ${sample.id}`);
  });

  step('shows its log', async () => {
    await editor.runCommand('PackedIn: Show Log');
    await editor.page.locator('.part.panel .view-line', { hasText: /Pruned\s1\spack/ }).waitFor();
  });

  step("follows a session of Claude Code's in the same list, and claims no window that it does not know", async () => {
    const log = claudeLog({ cwd: api, startMs: Date.now() }).user('Weigh the hives');
    log.usedTokens = 48_200;
    log.answer('Forty kilos.').writeToHome();
    const item = await editor.statusItem('Claude Code 48k tokens');
    assert.match(await editor.tooltip(item), /^Weigh the hives[^]*Used: 48,200 tokens\. Claude Code has not said/);
    await editor.treeRow(/Weigh the hives\s*Claude Code/);
    await editor.treeRow(/Fix the invoice totals\s*Codex/);
    await editor.screenshot('gauge-both-agents');
  });

  step("opens any session's file, shows its text as text, and explains a file that is none", async () => {
    const title = '[run](command:workbench.action.quit) <b>$(bug)</b> https://a.test';
    const file = rollout().user(title).write();
    const open = async (target) => {
      await editor.runCommand('PackedIn: Open Session File');
      const input = editor.quickInput().locator('input[type=text]');
      await eventuallyShows(() => input.inputValue(), /sessions\/$/);
      await input.fill(target);
      await editor
        .quickPickRows()
        .filter({ hasText: path.basename(target) })
        .waitFor();
      // The dialog ignores Enter while it is still listing the folder.
      await eventually(async () => {
        if (await input.isVisible()) await input.press('Enter', { timeout: 2000 });
        await input.waitFor({ state: 'hidden', timeout: 2000 });
      });
    };
    await open(file);
    const item = await gauge('context unknown');
    assert.ok((await editor.tooltip(item)).includes(title));
    await item.hover();
    await editor.page.locator('.monaco-hover:visible strong', { hasText: title }).waitFor();
    assert.equal(await editor.page.locator('.monaco-hover:visible').locator('a, b, .codicon-bug').count(), 0);
    fs.writeFileSync(file.replace('rollout-2026', 'notes'), 'milk\neggs\n');
    await open(file.replace('rollout-2026', 'notes'));
    await editor.notification('is not a session of Codex');
  });
});
