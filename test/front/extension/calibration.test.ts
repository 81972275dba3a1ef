import assert from 'node:assert/strict';
import { densityFor } from '../../../src/features/handoff/densities';
import { saveRestore } from '../../../src/features/restore/records';
import { startCodex } from '../../harness/codex';
import { useEditor } from '../../harness/editor';
import { readingModel } from '../../harness/stand-in-reader';

describe('PackedIn: Calibrate, in the editor', () => {
  let codex, first;
  const editor = useEditor(async () => {
    codex = await startCodex();
    first = await codex.startThread({ model: 'gpt-5.6-luna' });
    await first.turn('Hello.');
    return { folder: codex.project, env: codex.env, settings: { 'packedin.autopilot': 'off' } };
  });
  beforeEach(async () => {
    codex.standIn.reset();
    // The model to test is that of the session on the gauge.
    await editor.statusItem(/%/);
  });
  after(() => codex.stop());

  it("states the cost for the session's model, and spends nothing if the user declines", async () => {
    await editor.runCommand('PackedIn: Calibrate');
    await editor.answerDialog(/5 calls to gpt-5.6-luna .* estimated [\d,]+ tokens/, 'Cancel');
    assert.equal(codex.standIn.requests.length, 0);
  });

  it('shows the marks and keeps the densest setting that passed', async () => {
    codex.standIn.handle(readingModel({ densities: ['large'] }));
    await editor.runCommand('PackedIn: Calibrate');
    await editor.answerDialog(/estimated/, 'Calibrate');
    await editor.resultText(/^Calibration of gpt-5.6-luna\s+.*"large"[^]*large\s+passed/);
    await editor.screenshot('calibration');
    assert.equal(await densityFor('stand-in', 'gpt-5.6-luna'), 'large');
  });

  it("shows a provider's failure, and tries again on request", async () => {
    codex.standIn.handle(() => ({ status: 401 }));
    await editor.runCommand('PackedIn: Calibrate');
    await editor.answerDialog(/estimated/, 'Calibrate');
    await editor.clickNotification(/401/, 'Retry');
    await editor.answerDialog(/estimated/, 'Cancel');
  });

  it("is the remedy for a failed check in the gauge and in Doctor, for that session's model", async () => {
    const reason = 'The model could not read the pages: 0 of 2 pages recognised, 0 of 16 strings exact.';
    const failure = { outcome: 'failed', cause: 'misread', reason, tokens: 9000, pages: 2 } as const;
    await saveRestore({ threadId: first.id, time: new Date().toISOString(), ...failure });
    const tooltip = await editor.tooltip(await editor.statusItem('check failed'));
    assert.match(tooltip, /as text instead.*Click to Find the type that this model can read/);
    assert.doesNotMatch(tooltip, /packedin calibrate|After a pack/);

    await (await codex.startThread({ model: 'gpt-5.5' })).turn('Hello again.');
    await editor.statusItem(/% left\s*$/);
    await editor.runCommand('PackedIn: Doctor');
    await editor.pick("Codex's latest: restored 9,000 tokens (2 pages), check failed");
    const heading = await editor.page.locator('.dialog-message-text').boundingBox();
    const detail = await editor.page.locator('.dialog-message-detail').boundingBox();
    assert.ok(heading.y + heading.height <= detail.y, 'The heading runs over the text.');
    await editor.screenshot('doctor-failed-check');
    await editor.answerDialog(reason, 'Calibrate');
    await editor.answerDialog('calls to gpt-5.6-luna', 'Cancel');
  });
});
