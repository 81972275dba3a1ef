// The built .vsix in VS Code 1.114 (code-server, Linux), over a made-up Codex home: 5,000 rollouts in 365 day folders
// (100 of 5 MB in the workspace, the rest of 300 kB) and an active one of 2 GB. One run, from the page cache.
// PackedIn is activated by opening its side bar once the window has settled, so that the start of VS Code's own
// extensions is not counted. Start-up lasts until the host stops reading, and so includes work in the background.
// A second extension (host-probe) ticks on the extension host's thread. Each stall is given as it passed on the clock,
// and without the time that the thread waited for a free core. Bytes read and CPU time are the whole host process's,
// workers included, from /proc.
// With PACKEDIN_BENCH_VSIX naming another build, the two take turns to start on the same home, three times each.
// PACKEDIN_BENCH_SCALE, such as 0.02, shrinks the home for a trial run.
import { createVSIX } from '@vscode/vsce';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderBytes } from '../src/features/storage/size';
import { writeSampleSession } from '../src/features/sample/sample-session';
import { liveSession, tokensAt } from '../test/front/extension/live-session';
import { Editor } from '../test/harness/editor';
import { eventually, eventuallyShows, PATIENCE_MS } from '../test/harness/eventually';
import { scratchFolder, useFreshHomes } from '../test/harness/isolate';
import { rollout } from '../test/harness/rollout-builder';
import { median } from './median';

const SCALE = Number(process.env.PACKEDIN_BENCH_SCALE ?? 1);
const ROLLOUTS = Math.round(5000 * SCALE);
const HUGE_BYTES = 2 * 1024 ** 3 * SCALE;
const STARTS = 3;
const OUTPUT = 'src/billing/invoice.ts:42: const total = lines.reduce(addCents, 0);\n'.repeat(140);
/** One command and its output, about 10 kB. */
const STEP = `${rollout().command('rg total', OUTPUT).lines.slice(1).join('\n')}\n`;
const QUIET = { ms: 10_000, bytes: 500_000 };
const INSTRUCTIONS = { base_instructions: { text: 'You are a coding agent. '.repeat(900) } };
const UPDATES = 20;
const IDLE_SECONDS = 30;
/** Workers end a minute after their last task. */
const WINDING_DOWN_MS = 75_000;
const CLOCK_TICKS_A_SECOND = 100;

export async function measure() {
  const { codexHome } = useFreshHomes();
  const folder = scratchFolder('workspace');
  const huge = fillHome(folder);
  const probe = await packageProbe();
  const other = process.env.PACKEDIN_BENCH_VSIX;
  try {
    if (other) return await compareStarts({ folder, probe }, path.resolve(other));
    return await withStartedEditor({ folder, probe }, (started) => measureInUse(started, folder, codexHome, huge));
  } finally {
    fs.rmSync(codexHome, { recursive: true });
  }
}

async function compareStarts(setting, otherVsix) {
  const [ours, theirs] = [[], []];
  for (let start = 0; start < STARTS; start++) {
    for (const [starts, vsix] of [
      [theirs, otherVsix],
      [ours, undefined],
    ] as const) {
      process.env.PACKEDIN_HOME = scratchFolder('store');
      starts.push(await withStartedEditor({ ...setting, vsix }, ({ gaugeMs, startUp }) => ({ gaugeMs, startUp })));
    }
  }
  const [ourMs, theirMs] = [ours, theirs].map((starts) => median(starts.map(({ gaugeMs }) => gaugeMs)));
  const ratio = `${(ourMs / theirMs).toFixed(2)}x as long (${ourMs} ms against ${theirMs} ms)`;
  return [
    row(`From activation to the gauge, against ${path.basename(otherVsix)}, median of ${STARTS}`, ratio, 'a third'),
    ...ours.map(({ startUp }) => startUp),
    ...theirs.map(({ startUp }) => row(`${startUp.measure}, the other build`, startUp.result)),
  ];
}

/** Starts an editor, activates PackedIn in it, and gives `use` the window and what that start cost. */
async function withStartedEditor({ folder, probe, vsix = undefined }, use) {
  const probeFile = path.join(scratchFolder(), 'probe.jsonl');
  const editor = new Editor();
  try {
    await editor.launch({ folder, vsix, extensions: [probe], env: { HOST_PROBE_FILE: probeFile } });
    activateOnlyOnDemand(editor);
    const window = await editor.openWindow();
    const [{ processId }] = await eventually(() => readProbe(probeFile));
    await eventuallyShows(() => editor.profile.readLogs('exthost.log'), 'onStartupFinished');
    const readBefore = await bytesReadUntilQuiet(processId);
    const [, control] = await watchStalls(probeFile, 'before activation, as a control', () => sleep(QUIET.ms));
    assert.equal(editor.log(), '', 'PackedIn was activated before it was watched.');
    const [readAfter, startUp] = await watchStalls(probeFile, 'at start-up', async () => {
      await window.openSideBar();
      await window.statusItem('Codex 90% left');
      return bytesReadUntilQuiet(processId);
    });
    const activatedAt = loggedAt(editor.profile.readLogs('exthost.log'), '_doActivateExtension packedin.packedin');
    const gaugeMs = loggedAt(editor.log(), 'Following') - activatedAt;
    return await use({ window, probeFile, processId, control, startUp, gaugeMs, bytesRead: readAfter - readBefore });
  } finally {
    await editor.close();
  }
}

async function measureInUse(
  { window, probeFile, processId, control, startUp, gaugeMs, bytesRead },
  folder,
  home,
  huge,
) {
  const gigabytes = (await folderBytes(home)) / 1e9;
  const [delays, following] = await watchStalls(probeFile, 'while following', () => growAndWatch(window, huge));
  const [, drafting] = await watchStalls(probeFile, 'while drafting', () => draftSample(window, folder, home));
  fs.rmSync(probeFile);
  return [
    row(
      `Read at start-up, of ${gigabytes.toFixed(1)} GB of rollouts`,
      `${(bytesRead / 1e6).toFixed(0)} MB`,
      'no file whole',
    ),
    row('From activation to the gauge', `${(gaugeMs / 1000).toFixed(1)} s`),
    row(`From a new count in the 2 GB rollout to the gauge, median of ${UPDATES}`, `${median(delays)} ms`),
    { ...control, target: '' },
    startUp,
    following,
    drafting,
    row(`CPU of an idle window's host, over ${IDLE_SECONDS} s`, await idleShare(processId), 'none to speak of'),
  ];
}

function activateOnlyOnDemand(editor) {
  const extensions = editor.profile.folderArguments.at(-1);
  const installed = fs.readdirSync(extensions).find((name) => name.startsWith('packedin.packedin-'));
  const manifest = path.join(extensions, installed, 'package.json');
  fs.writeFileSync(
    manifest,
    JSON.stringify({ ...JSON.parse(fs.readFileSync(manifest, 'utf8')), activationEvents: [] }),
  );
  // VS Code keeps a copy of the manifests for as long as this file is unchanged.
  fs.utimesSync(path.join(extensions, 'extensions.json'), new Date(), new Date());
}

function fillHome(workspace) {
  for (let index = 0; index < ROLLOUTS; index++) {
    const day = new Date(Date.UTC(2025, 0, 1 + (index % 365)));
    const isOurs = index % 50 === 0;
    const options = {
      cwd: isOurs ? workspace : `/home/dev/project-${index % 40}`,
      meta: INSTRUCTIONS,
      clock: () => day.getTime(),
    };
    const session = liveSession(
      `Task ${index}`,
      tokensAt(5),
      options,
      day.toISOString().slice(0, 10).replaceAll('-', '/'),
    );
    fs.appendFileSync(session.path, STEP.repeat(isOurs ? 500 : 28));
    session.turn(tokensAt(30));
    fs.utimesSync(session.path, day, day);
  }
  const huge = liveSession('A very long task', tokensAt(5), { cwd: workspace, meta: INSTRUCTIONS });
  while (fs.statSync(huge.path).size < HUGE_BYTES) fs.appendFileSync(huge.path, STEP.repeat(1000));
  huge.turn(tokensAt(10));
  return huge;
}

async function packageProbe() {
  const packagePath = path.join(scratchFolder(), 'probe.vsix');
  const leniency = { allowMissingRepository: true, allowStarActivation: true, skipLicense: true, dependencies: false };
  await createVSIX({ cwd: path.join(__dirname, 'host-probe'), packagePath, ...leniency });
  return packagePath;
}

/** Turn by turn from 45% to 83%, which passes the points where drafts, the warning and autopilot start. */
async function growAndWatch(window, session) {
  const delays = [];
  for (let used = 45; delays.length < UPDATES; used += 2) {
    const start = Date.now();
    session.turn(tokensAt(used));
    await window.page.waitForFunction((text) => document.body.textContent.includes(text), `Codex ${100 - used}% left`);
    delays.push(Date.now() - start);
  }
  return delays;
}

async function draftSample(window, workspace, home) {
  const sample = await writeSampleSession(workspace);
  const turnEnd = rollout({ clock: Date.now }).event('task_complete').lines.at(-1);
  fs.appendFileSync(sample.path, `${turnEnd}\n`);
  fs.copyFileSync(sample.path, path.join(home, 'sessions', '2025', '01', '01', path.basename(sample.path)));
  await window.treeRow('Draft pack');
  await window.webview('img');
}

function bytesReadUntilQuiet(processId) {
  const bytesRead = () => Number(/rchar: (\d+)/.exec(fs.readFileSync(`/proc/${processId}/io`, 'utf8'))[1]);
  return eventually(async () => {
    const before = bytesRead();
    await sleep(QUIET.ms);
    assert.ok(bytesRead() - before < QUIET.bytes, `The host goes on reading, and has read ${bytesRead()} bytes.`);
    return bytesRead();
  }, 3 * PATIENCE_MS);
}

async function idleShare(processId) {
  const ticks = () => {
    const fields = fs.readFileSync(`/proc/${processId}/stat`, 'utf8').split(') ')[1].split(' ');
    return Number(fields[11]) + Number(fields[12]);
  };
  await sleep(WINDING_DOWN_MS);
  const before = ticks();
  await sleep(IDLE_SECONDS * 1000);
  return `${((100 * (ticks() - before)) / CLOCK_TICKS_A_SECOND / IDLE_SECONDS).toFixed(2)}% of a core`;
}

function readProbe(file) {
  return fs
    .readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

function loggedAt(log, text) {
  return Date.parse(
    log
      .split('\n')
      .find((line) => line.includes(text))
      .slice(0, 23),
  );
}

/** Gives the result of `work`, and a row for the longest stall during it. */
async function watchStalls(probeFile, when, work) {
  const start = Date.now();
  const value = await work();
  const stalls = readProbe(probeFile).filter(({ endedAt }) => endedAt > start);
  const longest = (field) => Math.max(...stalls.map((stall) => stall[field])).toFixed(0);
  const result = stalls.length
    ? `${longest('gapMs')} ms (${longest('ownMs')} ms without waiting for a core)`
    : 'under 10 ms';
  return [value, row(`Longest stall of the extension host ${when}`, result, '50 ms')];
}

function row(measure, result, target = '') {
  return { measure, result, target };
}
