// One call or more for each command that has --json, on a restored machine.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startCodex } from '../harness/codex';
import { readingModel } from '../harness/stand-in-reader';
import { startTranscriptionServer } from '../harness/stand-in-transcription';
import { speechFile } from '../harness/speech';
import { runCli } from '../harness/cli';
import { restoreMachine, THREAD_ID } from './machine';

const SPOKEN = 'Run the tests again';

/** The arguments of each call. Every one starts from the machine as it was released. */
export const JSON_CALLS = {
  sessions: () => ['sessions'],
  status: () => ['status', THREAD_ID],
  'status after a restore': (stored) => ['status', stored.restore.threadId],
  pack: () => ['pack', THREAD_ID],
  packs: () => ['packs'],
  pin: () => ['pin', 'a4', '--session', THREAD_ID],
  checkpoint: () => ['checkpoint', THREAD_ID, '--reason', 'A pause', '--next', 'Go on'],
  continue: () => ['continue', THREAD_ID, '--no-launch', '--yes'],
  calibrate: () => ['calibrate', THREAD_ID, '--yes'],
  render: () => ['render', 'docs/refunds.md', '--out', 'drawn'],
  'recall of words': () => ['recall', 'half-up rounding', '--session', THREAD_ID],
  'recall of an address': (stored) => ['recall', 'a4', '--pack', stored.packId],
  verify: () => ['verify', THREAD_ID],
  setup: () => ['setup', '--remove'],
  'setup --projects': () => ['setup', '--projects', '..'],
  'memory add': () => ['memory', 'add', 'Keep src/tax.ts pure.', '--kind', 'rule', '--always'],
  'memory list': () => ['memory', 'list'],
  'memory forget': (stored) => ['memory', 'forget', stored.memory.added],
  'memory packet': () => ['memory', 'packet', 'Fix the invoice rounding in src/invoice.ts', '--explain'],
  'memory learn': () => ['memory', 'learn', THREAD_ID],
  'memory settings': () => ['memory', 'settings'],
  report: () => ['report'],
  'library add': () => ['library', 'add', 'code', 'src/tax.ts'],
  'library update': () => ['library', 'update', '--offline'],
  'library search': () => ['library', 'search', 'refund', 'window'],
  transcribe: () => ['transcribe', speechFile(SPOKEN), '--no-hints'],
  doctor: () => ['doctor'],
};

export async function callForJson(release, args, program?) {
  const codex = await startCodex();
  const transcription = await startTranscriptionServer();
  try {
    codex.standIn.handle(readingModel());
    if (args[0] === 'transcribe') transcription.teach(SPOKEN);
    const machine = restoreMachine(release);
    addOfflineConfig(codex, machine);
    const env = args[0] === 'transcribe' ? { OPENAI_BASE_URL: transcription.baseUrl, OPENAI_API_KEY: 'stand-in' } : {};
    const { stdout, stderr } = await runCli([...args, '--json'], { cwd: machine.project, env, program });
    assert.notEqual(stdout, '', stderr);
    return JSON.parse(stdout);
  } finally {
    await Promise.all([codex.stop(), transcription.stop()]);
  }
}

/** Lets the machine's Codex reach the stand-in and nothing else. Its config.toml has only tables, so it can follow. */
export function addOfflineConfig(codex, machine) {
  const [offline, own] = [codex.home, machine.codexHome].map((home) => path.join(home, 'config.toml'));
  fs.writeFileSync(own, `${fs.readFileSync(offline, 'utf8')}\n${fs.readFileSync(own, 'utf8')}`);
}
