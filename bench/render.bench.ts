// Draws one large text at each density and for each agent, and with @oh-my-pi/snapcompact at its 8x16 shape in the same run.
//
// The text is ../shared/bench/render-sample.txt, or the sample session's where that is missing. A time is the median
// of five runs after one to warm up, from the text in memory to finished PNGs, by the clock. The two renderers take
// turns, so that both meet the same load. snapcompact draws on all cores, and PackedIn on one. Text tokens are
// o200k_base times the model's text price, and both renderers' pages are billed by the same formula.
//
// snapcompact needs Bun. `npx tsx bench/render.bench.ts --install-peer` puts both in ~/.cache/packedin-bench.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import crossSpawn from 'cross-spawn';
import { profileOf } from '../src/agents/claude/models';
import { CODEX_PROFILE } from '../src/agents/codex/models';
import { pageTokens } from '../src/core/pages/cost';
import { measurePages, renderPages } from '../src/core/pages/render';
import { countTokens } from '../src/support/tokens';
import { median } from './median';

const SHARED_SAMPLE = path.resolve(__dirname, '../../shared/bench/render-sample.txt');
const PEER_FOLDER = path.join(os.homedir(), '.cache', 'packedin-bench', 'snapcompact');
const PEER_PACKAGES = ['@oh-my-pi/snapcompact@18.2.3', 'bun@1.5.0'];
const BUN = path.join(PEER_FOLDER, 'node_modules', 'bun', 'bin', 'bun.exe');
const RUNS = 5;
const DENSITIES = ['large', 'standard', 'dense'];
const PROFILES = {
  Codex: CODEX_PROFILE,
  'Claude 4.7 and later': profileOf('claude-opus-4-7'),
  'earlier Claude': profileOf('claude-opus-4-6'),
};

/** Draws the file on square pages of the side that each line of input gives, and answers with the time and their sizes. */
const PEER_SCRIPT = `
  import { renderMany, resolveShape } from '@oh-my-pi/snapcompact';
  const text = await Bun.file(process.env.TEXT_FILE).text();
  for await (const line of console) {
    if (!line) break;
    const shape = { ...resolveShape(undefined, '8on16-bw'), frameSize: Number(line) };
    const start = performance.now();
    const images = await renderMany(text, { shape });
    const milliseconds = performance.now() - start;
    const sizes = images.map(({ data }) => [16, 20].map((at) => Buffer.from(data, 'base64').readUInt32BE(at)));
    console.log(JSON.stringify({ milliseconds, sizes }));
  }`;

export async function measure() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'packedin-bench-'));
  const { file, name } = await chooseText(scratch);
  const text = fs.readFileSync(file, 'utf8');
  const peer = fs.existsSync(BUN) ? startPeer(file, scratch) : undefined;
  try {
    const speed = await race(text, peer);
    const rows = [{ measure: `Drawing ${name}, beside snapcompact`, result: speed, target: 'at least 3x as fast' }];
    for (const [model, profile] of Object.entries(PROFILES)) {
      const result = await describeGains(text, profile, peer);
      rows.push({ measure: `Text tokens for each billed token, ${model}`, result, target: 'none' });
    }
    return rows;
  } finally {
    peer?.stop();
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function describeGains(text, { pageFormat: format, textPrice }, peer) {
  const bills = DENSITIES.map((density) => [
    density,
    measurePages([{ text }], { density, format, proof: false }).tokens,
  ]);
  if (peer) {
    const { sizes } = await peer.draw(format);
    bills.push([
      'snapcompact',
      sizes.reduce((total, [width, height]) => total + pageTokens(format, { width, height }), 0),
    ]);
  }
  const textTokens = countTokens(text) * textPrice;
  return bills.map(([name, billed]) => `${name} ${(textTokens / billed).toFixed(2)}`).join(', ');
}

async function chooseText(scratch) {
  if (fs.existsSync(SHARED_SAMPLE)) return { file: SHARED_SAMPLE, name: 'render-sample.txt' };
  const { writeSampleSession } = await import('../src/features/sample/sample-session');
  const { readSession } = await import('../src/agents/shared/history/read');
  const { events } = await readSession((await writeSampleSession(scratch)).path);
  const file = path.join(scratch, 'sample.txt');
  fs.writeFileSync(file, events.map((event) => event.text).join('\n'));
  return { file, name: "the sample session's text (../shared is not there)" };
}

async function race(text, peer) {
  const [ours, theirs] = [[], []];
  for (let run = 0; run <= RUNS; run++) {
    if (peer) theirs.push(await peer.draw(CODEX_PROFILE.pageFormat));
    const start = performance.now();
    renderPages([{ text }], { density: 'standard', format: CODEX_PROFILE.pageFormat, proof: false });
    ours.push({ milliseconds: performance.now() - start });
  }
  return compare(ours.slice(1), theirs.slice(1));
}

function startPeer(file, scratch) {
  // It loads .env files from the home folder, so it gets an empty one.
  const env = { HOME: scratch, USERPROFILE: scratch, TEXT_FILE: file, DO_NOT_TRACK: '1' };
  const options = { cwd: PEER_FOLDER, env, stdio: ['pipe', 'pipe', 'inherit'] };
  const child = spawn(BUN, ['--no-install', '--eval', PEER_SCRIPT], options);
  const answers = readline.createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async draw({ width, height }) {
      child.stdin.write(`${Math.min(width, height)}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`snapcompact stopped. Delete ${PEER_FOLDER} and install it again.`);
      return JSON.parse(value);
    },
    stop: () => child.kill(),
  };
}

function compare(ours, theirs) {
  const time = (runs) => median(runs.map((run) => run.milliseconds));
  const own = `${Math.round(time(ours))} ms`;
  if (theirs.length === 0) return `${own}; not compared (run \`npx tsx bench/render.bench.ts --install-peer\`)`;
  return `${(time(theirs) / time(ours)).toFixed(1)}x as fast (${own} against ${Math.round(time(theirs))} ms)`;
}

function installPeer() {
  fs.mkdirSync(PEER_FOLDER, { recursive: true });
  const install = ['install', '--prefix', PEER_FOLDER, '--save-exact', '--no-audit', '--no-fund', ...PEER_PACKAGES];
  if (crossSpawn.sync('npm', install, { cwd: PEER_FOLDER, stdio: 'inherit' }).status !== 0) {
    throw new Error('npm could not install snapcompact and Bun.');
  }
}

if (require.main === module) {
  if (process.argv.includes('--install-peer')) installPeer();
  measure().then(console.table);
}
