import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { withAgentInForeground } from '../../../src/features/voice/delivery/agent-terminal';
import { listProcessesWithPs } from '../../../src/features/voice/delivery/processes';
import { CODEX_PROGRAMS, startCodex } from '../../harness/codex';
import { useEditor } from '../../harness/editor';
import { eventually, eventuallyShows } from '../../harness/eventually';
import { useFreshHomes } from '../../harness/isolate';
import { decodeSamples, speechFile } from '../../harness/speech';
import { refusal, startTranscriptionServer } from '../../harness/stand-in-transcription';
import { startVirtualMicrophones } from '../../harness/virtual-microphone';
import { story } from '../../harness/story';

const DICTATE_KEY = 'Control+Alt+m';
const API_KEY = 'key-that-stays-secret';
const WORDS = 'Fix the parser';

describe('dictation', function () {
  this.timeout(300_000);
  let server, pulse, spoken;

  before(async () => {
    [server, pulse] = await Promise.all([startTranscriptionServer({ key: API_KEY }), startVirtualMicrophones()]);
    spoken = speechFile(WORDS);
  });
  function resetServer() {
    server.reset();
    server.teach(WORDS);
  }
  after(() => Promise.all([server.stop(), pulse.stop()]));

  const editorOptions = ({ env = {}, settings = {}, ...others }) => ({
    env: { ...pulse.env, OPENAI_BASE_URL: server.baseUrl, ...env },
    settings: {
      'packedin.autopilot': 'off',
      'window.title': 'start',
      'terminal.integrated.stickyScroll.enabled': false,
      ...settings,
    },
    chromiumArguments: ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${spoken}`],
    permissions: ['microphone'],
    ...others,
  });

  const storedAudio = () => fs.readdirSync(path.join(process.env.PACKEDIN_HOME, 'voice'));
  const audioIsDeleted = () => eventually(() => assert.deepEqual(storedAudio(), []));
  const microphoneIsReleased = () => eventually(async () => assert.equal(await pulse.listeners(), 0));

  /** Chromium plays its file in a loop, and on a busy machine it skips, so this waits for one clean round. */
  const phraseIsRecorded = () =>
    eventually(() => {
      const recorded = fs.readFileSync(path.join(process.env.PACKEDIN_HOME, 'voice', storedAudio()[0]));
      assert.ok(server.recognises(decodeSamples(recorded)));
    });

  /** The steps that both suites take, in their own editor. */
  function stepsIn(editor) {
    const clipboard = () => editor.page.evaluate(() => navigator.clipboard.readText());
    return {
      clipboardHas: (text) => eventually(async () => assert.equal(await clipboard(), text)),
      /** The title changes with the rest, which shows that the editor has read them. */
      async configure(settings) {
        const title = JSON.stringify(settings);
        editor.changeSettings({ ...settings, 'window.title': title });
        await eventuallyShows(() => editor.page.title(), title);
      },
      /** Dictates through the native recorder. The stand-in answers `transcript` if it hears the phrase. */
      async dictate(transcript) {
        server.teach(WORDS, transcript);
        await editor.page.keyboard.press(DICTATE_KEY);
        await editor.statusItem(/Recording \d/);
        await pulse.play(spoken);
        await editor.page.keyboard.press(DICTATE_KEY);
      },
    };
  }

  describe('beside a real Codex', () => {
    let codex, thread, shellId;
    const editor = useEditor(async () => {
      codex = await startCodex();
      fs.writeFileSync(path.join(codex.project, 'ledger.txt'), 'one\ntwo\nthree\n');
      thread = await codex.startThread();
      await thread.turn('Look at parseLedger in ledger.txt');
      await thread.close();
      return editorOptions({ folder: codex.project });
    });
    const { clipboardHas, configure, dictate } = stepsIn(editor);
    after(() => codex.stop());

    // Codex asks the terminal to report key releases, and the one that follows its exit lands at the shell's prompt.
    const runInShell = (line) => editor.typeInTerminal(`:; ${line}`);
    const runCodex = (args) => runInShell(`node $PACKEDIN_CODEX ${args}`);
    const foundWithPs = async () => withAgentInForeground([shellId], await listProcessesWithPs());

    async function assertKeptFromShell(marker) {
      await editor.clearNotifications();
      await dictate(`touch ${marker}\n`);
      await editor.notification(/on the clipboard\. No agent is waiting for input/);
      await clipboardHas(`touch ${marker}`);
      assert.doesNotMatch(await editor.terminalText(/\S/), new RegExp(marker));
      assert.deepEqual(await foundWithPs(), []);
    }

    before('start Codex in a shell', async () => {
      await editor.runCommand('Terminal: Create New Terminal');
      await editor.terminalText(/[$#]/);
      await editor.typeInTerminal("PS1='$ '");
      await editor.typeInTerminal('echo shell=$$');
      shellId = Number(/shell=(\d+)/.exec(await editor.terminalText(/shell=\d+/))[1]);
      await runCodex(`resume ${thread.id}`);
      await editor.terminalText(/Done\.[^]*›/);
    });

    const step = story({ beforeEachStep: resetServer });

    step('goes from sound in a webview, by way of a missing key, to unsent words in the prompt', async () => {
      const requestsBefore = codex.standIn.requests.length;
      await editor.page.keyboard.press(DICTATE_KEY);
      await editor.webview('[role=timer]');
      await editor.statusItem(/Recording.*▮/);
      await phraseIsRecorded();
      await editor.screenshot('dictation in a webview');
      await editor.page.keyboard.press(DICTATE_KEY);
      await editor.clickNotification(/needs an API key.*audio is kept/, 'Set API Key');
      await editor.answer('API key for 127.0.0.1', API_KEY);

      await editor.terminalText(`› ${WORDS}`);
      await audioIsDeleted();
      assert.deepEqual(server.uploads.at(-1).fields['keywords[]'], ['parseLedger', 'ledger.txt']);
      assert.equal(await editor.page.locator('.tab', { hasText: 'Dictation' }).count(), 0);
      assert.equal(codex.standIn.requests.length, requestsBefore);
      assert.deepEqual(await foundWithPs(), [shellId]);
      await editor.page.keyboard.press('Enter');
      await codex.standIn.waitForRequest(({ prompt }) => prompt === WORDS);
    });

    step('keeps the key out of every log and setting', () => {
      const written =
        editor.profile.readLogs('.log') + fs.readFileSync(`${editor.profile.userData}/User/settings.json`);
      assert.ok(written.includes('needs an API key') && !written.includes(API_KEY));
    });

    step("discards on Escape, also in Codex's terminal", async () => {
      await configure({ 'packedin.voice.recorder': 'native' });
      await editor.page.keyboard.press(DICTATE_KEY);
      await editor.statusItem(/Recording \d/);
      assert.equal(await pulse.listeners(), 1);
      await editor.page.keyboard.press('Escape');
      await editor.statusItem('discarded');
      await microphoneIsReleased();
      assert.deepEqual([storedAudio(), server.uploads], [[], []]);
    });

    step('sends to the thread at once, without hints if they are off', async () => {
      await configure({ 'packedin.voice.target': 'send', 'packedin.voice.hints': false });
      await dictate('! Send this\u0003 now');
      await codex.standIn.waitForRequest(({ prompt }) => prompt === 'Send this now');
      assert.equal(server.uploads[0].fields['keywords[]'], undefined);
    });

    step("keeps the words one click away when Codex's menu swallows them", async () => {
      await configure({ 'packedin.voice.target': 'prompt' });
      await editor.typeInTerminal('/model');
      await editor.terminalText(/Select Model/i);
      await dictate('Said to a menu');
      const offer = await editor.statusItem('Last dictation');
      await eventuallyShows(() => editor.tooltip(offer), 'Said to a menu');
      await audioIsDeleted();
      await editor.page.keyboard.press('Escape');
      await offer.click();
      await clipboardHas('Said to a menu');
      await configure({ 'packedin.voice.target': 'send' });
    });

    step('pastes instead where Codex has no queue', async () => {
      await configure({ 'packedin.codexPath': CODEX_PROGRAMS.old });
      await dictate('Paste this');
      await editor.notification('no "queue" command');
      await editor.terminalText('› Paste this');
      await editor.page.keyboard.press('Enter');
      await codex.standIn.waitForRequest(({ prompt }) => prompt === 'Paste this');
    });

    step('types nothing into the terminal while Codex is suspended', async () => {
      await configure({ 'packedin.voice.target': 'prompt', 'packedin.codexPath': '' });
      await editor.page.keyboard.press('Control+z');
      await editor.terminalText(/stopped|suspended/i);
      await assertKeptFromShell('while-suspended');
    });

    step('types nothing into the terminal once Codex has exited', async () => {
      await runInShell('fg');
      await eventually(async () => assert.deepEqual(await foundWithPs(), [shellId]));
      await editor.typeInTerminal('/quit');
      await eventually(async () => assert.deepEqual(await foundWithPs(), []));
      await assertKeptFromShell('after-exit');
    });

    step('types nothing ahead of `codex exec`, for the shell to find later', async () => {
      codex.standIn.script({ hang: true });
      await runCodex('exec --skip-git-repo-check wait 2>/dev/null');
      await codex.standIn.waitForRequest(({ prompt }) => prompt === 'wait');
      await assertKeptFromShell('during-exec');
    });

    step('adds the selected lines, and keeps the audio until a retry works', async () => {
      await configure({ 'packedin.voice.target': 'clipboard' });
      await editor.runCommand('Go to File...');
      await editor.quickInput().locator('input').first().fill('ledger.txt');
      await editor.pick('ledger.txt');
      await editor.editorText('three');
      for (const key of ['Shift+ArrowDown', 'Shift+ArrowDown']) await editor.page.keyboard.press(key);
      server.script(refusal(429, 'Slow down'), { hang: 'before headers' });
      await dictate('Explain this');
      await editor.clickNotification('rate limit', 'Retry');
      await eventually(() => assert.equal(server.uploads.length, 2));
      await (await editor.statusItem('Transcribing')).click();
      await (await editor.statusItem('1 recording kept')).click();
      await editor.pick('Retry the recording');
      await clipboardHas('Explain this (ledger.txt:1-2)');
      await audioIsDeleted();
    });

    step("inserts at the editor's cursor, from the chosen microphone", async () => {
      await configure({ 'packedin.voice.target': 'editor' });
      await editor.runCommand('PackedIn: Select Microphone');
      await editor.pick('Headset');
      await eventuallyShows(
        () => fs.readFileSync(`${editor.profile.userData}/Machine/settings.json`, 'utf8'),
        'Headset',
      );
      await editor.page.locator('.editor-instance .view-line', { hasText: 'three' }).click({ button: 'right' });
      await editor.page.getByRole('menuitem', { name: 'Dictate' }).hover();
      await editor.page.keyboard.press('Enter');
      const recording = await editor.statusItem(/Recording \d/);
      await pulse.play(spoken, 'Headset');
      await recording.click();
      await editor.editorText(`one\ntwo\nthree ${WORDS}`);
    });

    step('reports silence and does not upload it', async () => {
      await configure({ 'packedin.voice.microphone': 'Desk' });
      await editor.openSideBar();
      await editor.view('Sessions').hover();
      await editor.page
        .locator('.sidebar')
        .getByRole('button', { name: /^Dictate/ })
        .first()
        .click();
      await (await editor.statusItem(/Recording \d/)).click();
      await editor.notification('silent, so nothing was uploaded');
      assert.deepEqual([storedAudio(), server.uploads], [[], []]);
    });

    step('runs a spoken command instead of delivering it', async () => {
      await dictate('Checkpoint.');
      await eventuallyShows(() => editor.quickInput().innerText(), 'Checkpoint for "Fix the parser"');
      await editor.page.keyboard.press('Escape');
      await editor.runCommand('View: Show Explorer');
      await editor.treeRow('ledger.txt');
      await dictate('Show pages!');
      await (await editor.webview('.empty')).getByRole('button', { name: 'Preview a Pack' }).waitFor();
      assert.doesNotMatch(await editor.editorText('three'), /Checkpoint|Show pages/);
    });

    step('releases the microphone when the window closes, and offers the audio in the next', async () => {
      await editor.page.keyboard.press(DICTATE_KEY);
      await editor.statusItem(/Recording \d/);
      await Promise.all([editor.page.waitForEvent('load'), editor.runCommand('Developer: Reload Window')]);
      await microphoneIsReleased();
      await editor.attach(editor.page);
      await (await editor.statusItem('1 recording kept')).click();
      await editor.pick('Discard it');
      await audioIsDeleted();
    });
  });

  describe('where webviews may not have the microphone', () => {
    const editor = useEditor(() => {
      useFreshHomes();
      const settings = { 'packedin.voice.target': 'clipboard' };
      return editorOptions({ separateWebviewOrigin: true, settings, env: { OPENAI_API_KEY: API_KEY } });
    });
    const { clipboardHas } = stepsIn(editor);

    /** Lets a test see whether a page still holds the microphone. */
    before(() =>
      editor.page.context().addInitScript(`if (navigator.mediaDevices) {
        const request = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wanted) => (window.microphone = await request(wanted));
      }`),
    );

    beforeEach(async () => {
      resetServer();
      if (editor.page.isClosed()) await editor.attach((await editor.openWindow()).page);
    });

    async function openRecorderPage() {
      const opened = editor.page.context().waitForEvent('page', { timeout: 60_000 });
      await editor.runCommand('PackedIn: Dictate');
      const page = await opened;
      await page.getByRole('timer').waitFor({ timeout: 60_000 });
      assert.equal(await page.evaluate('microphone.active'), true);
      return page;
    }

    async function assertEnded(page, headline) {
      await page.getByText(headline).waitFor();
      assert.equal(await page.evaluate('microphone.active'), false);
      await page.close();
    }

    it('falls back on the recorder page, which Enter stops', async () => {
      const page = await openRecorderPage();
      await eventuallyShows(() => editor.log(), /webview: the microphone is not allowed here/);
      await phraseIsRecorded();
      await editor.screenshot('dictation in the browser', page);
      await page.keyboard.press('Enter');
      await assertEnded(page, 'Recording finished');
      await clipboardHas(WORDS);
      assert.equal(await pulse.listeners(), 0);
    });

    it('is stopped by the key in the editor', async () => {
      server.script({ body: { text: 'Stopped from the editor' } });
      const page = await openRecorderPage();
      await editor.statusItem(/Recording.*▮▮▮/);
      await editor.statusItem(/Recording 0:(?!00)/);
      await editor.page.keyboard.press(DICTATE_KEY);
      await assertEnded(page, 'Recording finished');
      await clipboardHas('Stopped from the editor');
    });

    it('discards on Escape in the page', async () => {
      const page = await openRecorderPage();
      await page.keyboard.press('Escape');
      await assertEnded(page, 'Recording discarded');
      await audioIsDeleted();
      assert.equal(server.uploads.length, 0);
    });

    it('asks before it sends the audio of a tab that was closed', async () => {
      const page = await openRecorderPage();
      await editor.statusItem(/Recording \d/);
      await page.close();
      await editor.clickNotification(/recording stopped because.*audio is kept/, 'Discard');
      await audioIsDeleted();
      assert.equal(server.uploads.length, 0);
    });

    it("releases the page's microphone when the editor's window closes", async () => {
      const page = await openRecorderPage();
      await editor.page.close({ runBeforeUnload: true });
      await assertEnded(page, 'the editor is no longer listening');
      // The next window would offer this audio.
      fs.rmSync(path.join(process.env.PACKEDIN_HOME, 'voice'), { recursive: true, force: true });
    });
  });
});
