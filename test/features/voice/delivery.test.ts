import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { queueMessage } from '../../../src/agents/codex/queue';
import { terminalsRunningAgent, withAgentBelow } from '../../../src/features/voice/delivery/agent-terminal';
import {
  asTerminalPaste,
  cleanTranscript,
  spokenCommand,
  withSelection,
} from '../../../src/features/voice/delivery/transcript';
import { startClaude } from '../../harness/claude';
import { startCodex } from '../../harness/codex';
import { eventually } from '../../harness/eventually';
import { runInTerminal } from '../../harness/terminal';

describe('a transcript', () => {
  it('becomes one line, and keeps every script', () => {
    assert.equal(cleanTranscript(' a\r\nb\tc\u2028d\u0003\u009B\u202E é 日本 👩‍💻\n'), 'a b c d é 日本 👩‍💻');
  });

  it('can neither end its paste, press a key nor be a shell escape of Codex', () => {
    const piece = fc.constantFrom('\u001B[201~', '\r', '\n', '\u0003', '\u007F', '\u009B', '\u0085', '!', ' ', 'rm');
    fc.assert(
      fc.property(fc.array(fc.oneof(piece, fc.string({ unit: 'binary' }))), (pieces) => {
        assert.match(asTerminalPaste(pieces.join('')), /^\p{Cc}\[200~(?! *!)\P{Cc}*\p{Cc}\[201~$/u);
      }),
    );
  });

  it('is a command only when it is exactly one', () => {
    assert.equal(spokenCommand('Pack and continue.'), 'packedin.packAndContinue');
    assert.equal(spokenCommand('CHECKPOINT!'), 'packedin.checkpoint');
    assert.equal(spokenCommand('Show pages'), 'packedin.showPages');
    for (const text of ['Do not pack and continue', 'checkpoint 2', 'show pages 日本', 'constructor', '']) {
      assert.equal(spokenCommand(text), undefined);
    }
  });

  it('names the selected lines', () => {
    assert.equal(withSelection('Why?', { path: 'a.ts', first: 3, last: 3 }), 'Why? (a.ts:3)');
    assert.equal(withSelection('Why?', { path: 'a.ts', first: 3, last: 9 }), 'Why? (a.ts:3-9)');
  });
});

describe('finding an agent in a Windows process list', () => {
  it('takes a terminal with an interactive agent below it, and no other', () => {
    const processes = [
      [11, 10, 'node.exe', 'node codex.js'],
      [12, 11, 'codex.exe', '"C:\\a review tool\\codex.exe" resume 123'],
      [21, 20, 'codex.exe', 'codex.exe exec "fix it"'],
      [31, 30, 'notepad.exe', 'notepad codex.exe'],
      [51, 50, 'claude.exe', 'claude.exe --resume 123'],
      [61, 60, 'claude.exe', 'claude.exe -p "fix it"'],
      // Windows reuses ids, so a process can appear to be its own ancestor.
      [10, 11, 'pwsh.exe', 'pwsh'],
    ].map(([id, parent, name, commandLine]) => ({ id, parent, name, commandLine }));
    assert.deepEqual(withAgentBelow([10, 20, 30, 40, 50, 60], processes), [10, 50]);
  });
});

describe('codex queue', () => {
  let codex;
  afterEach(() => codex.stop());

  it('gives the thread the message as text, whatever it starts with', async () => {
    codex = await startCodex();
    const thread = await codex.startThread();
    await thread.turn('Hello');
    const text = '--help me with "$(this)"; please';
    assert.equal(await queueMessage(thread.id, text), true);
    await codex.standIn.waitForRequest(({ prompt }) => prompt === text);
  });

  it('says why Codex refused, without the words', async () => {
    codex = await startCodex();
    await assert.rejects(queueMessage('no-such-thread', 'private words'), ({ message }) => {
      assert.match(message, /did not take the message.*no-such-thread/);
      return !message.includes('private');
    });
  });

  it('is not tried on a Codex that lacks it', async () => {
    codex = await startCodex({ version: 'old' });
    assert.equal(await queueMessage('any', 'Hello'), false);
  });
});

describe("Claude Code's prompt in a terminal", () => {
  let claude, terminal;
  afterEach(async () => {
    await terminal.stop();
    await claude.stop();
  });

  /** Gives the id of the terminal's first process, which is a shell. */
  async function start(version, args, isReady) {
    claude = await startClaude({ version });
    if (args.length > 0) claude.standIn.script({ hang: true });
    const idFile = path.join(claude.project, 'id');
    const variables = Object.entries({ ...claude.env, TERM: 'xterm-256color' }).map(
      ([name, value]) => `${name}=${value}`,
    );
    const shell = ['sh', '-c', 'echo $$ > id; "$@"; :', 'sh', claude.program, ...args];
    terminal = runInTerminal({ program: 'env', args: ['-i', ...variables, ...shell], cwd: claude.project });
    await isReady();
    return Number(fs.readFileSync(idFile, 'utf8'));
  }

  for (const version of ['new', 'old']) {
    it(`takes the words unsent, and not as a shell's command, in the ${version} version`, async () => {
      const id = await start(version, [], () => terminal.waitForText(/shortcuts|shift\+tab/));
      assert.deepEqual(await terminalsRunningAgent([id]), [id]);
      terminal.type(asTerminalPaste('! Rename the\nledger'));
      await terminal.waitForText(/Rename\s*the\s*ledger/);
      terminal.type('now');
      await terminal.waitForText(/ledger[^]*now/);
      terminal.type('\r');
      await eventually(() => assert.match(JSON.stringify(claude.standIn.requests), /"Rename the ledger now/));
    });
  }

  it('is not taken to be there in print mode', async () => {
    const id = await start('new', ['-p', 'Wait.'], () =>
      eventually(() => assert.ok(claude.standIn.requests.length > 0)),
    );
    assert.deepEqual(await terminalsRunningAgent([id]), []);
  });
});
