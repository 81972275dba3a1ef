// `npm test`: installs what the tests need, checks format, lint and types, and runs every tier that this system can.
// `npm test -- unit built` runs those tiers alone. With `--strict`, a test that cannot run here is a failure.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import readline from 'node:readline';
import { parseArgs } from 'node:util';
import { installPackages, root } from './run.mjs';
import { installTestTools } from './test-tools.mjs';

const { values: flags, positionals: named } = parseArgs({
  options: { strict: { type: 'boolean' } },
  allowPositionals: true,
});
installPackages();
const { globSync } = await import('tinyglobby');
const { buildFor, classify, TIERS } = await import('./test-tiers.mjs');

const unknown = named.find((tier) => !Object.hasOwn(TIERS, tier));
if (unknown) {
  console.error(`There is no tier "${unknown}". Name any of: ${Object.keys(TIERS).join(', ')}.`);
  process.exit(2);
}
const tiers = Object.keys(TIERS).filter((tier) => named.length === 0 || named.includes(tier));
if (tiers.some((tier) => ['codex', 'tools', 'editor'].includes(tier)))
  installTestTools({ editor: tiers.includes('editor') });

const everyFile = await classify(globSync('test/**/*.test.ts', { cwd: root }).sort());
const { runnable, notRun } = setAside(everyFile.filter(({ tier }) => tiers.includes(tier)));
const results = [];
if (named.length === 0) await check();
if (results.every(({ passed }) => passed)) await test();

console.log();
for (const { name, passed, seconds } of results)
  console.log(`${passed ? 'passed ' : 'FAILED '}  ${name}, in ${seconds} s`);
for (const [reason, files] of notRun)
  console.log(`NOT RUN  ${reason}\n${files.map((file) => `           ${file}`).join('\n')}`);
// A lane's failures are soon buried under the other lane's output, and a CI service may show only the end.
for (const { name, failures } of results) for (const line of failures) console.log(`${name} | ${line}`);
const complete = notRun.size === 0 || !flags.strict;
process.exitCode = complete && results.every(({ passed }) => passed) ? 0 : 1;

/** Parts the files that can run here from the others, which are grouped by their reason. */
function setAside(files) {
  const obstacles = Object.fromEntries(Object.keys(TIERS).map((tier) => [tier, TIERS[tier].obstacle()]));
  const parts = { runnable: [], notRun: new Map() };
  for (const file of files) {
    const unmet = file.needs.find((tier) => obstacles[tier]);
    const reason = unmet && `what needs the ${unmet} tier: ${obstacles[unmet]}`;
    if (reason) parts.notRun.set(reason, [...(parts.notRun.get(reason) ?? []), file.file]);
    else parts.runnable.push(file);
  }
  return parts;
}

/** ESLint gets no cache: its rules read types, so a file's result depends on other files. */
function check() {
  return sideBySide(
    [['lint', 'eslint/bin/eslint.js', '.']],
    [
      ['format', 'prettier/bin/prettier.cjs', '--check', '--cache', '--cache-strategy=content', '.'],
      ['types', 'typescript/bin/tsc'],
      ['webview types', 'typescript/bin/tsc', '--project', 'webview-ui'],
    ],
  );
}

/** An editor mostly waits, so the other tiers run beside it. Two editors at once would starve each other. */
async function test() {
  await buildFor(runnable);
  // The unit tier shares no build, so when it has the machine to itself each core takes some.
  const options = tiers.join() === 'unit' ? ['--parallel', `--jobs=${os.availableParallelism()}`] : [];
  const steps = (names) =>
    names.flatMap((name) => {
      const files = runnable.filter(({ tier }) => tier === name).map(({ file }) => file);
      return files.length > 0 ? [[name, 'mocha/bin/mocha.js', ...options, ...files]] : [];
    });
  await sideBySide(steps(['editor']), steps(tiers.filter((tier) => tier !== 'editor')));
}

/** Each lane is a list of steps, and a step is a name, a script in node_modules and its arguments. */
function sideBySide(...lanes) {
  const labelled = lanes.filter((lane) => lane.length > 0).length > 1;
  return Promise.all(
    lanes.map(async (lane) => {
      for (const step of lane) results.push(await runStep(step, labelled));
    }),
  );
}

async function runStep([name, script, ...args], labelled) {
  const started = Date.now();
  const output = labelled ? 'pipe' : 'inherit';
  const child = spawn(process.execPath, [`node_modules/${script}`, ...args], {
    cwd: root,
    stdio: ['ignore', output, output],
  });
  const lines = [];
  for (const input of labelled ? [child.stdout, child.stderr] : []) {
    readline.createInterface({ input }).on('line', (line) => {
      lines.push(line);
      console.log(`${name.padEnd(6)} | ${line}`);
    });
  }
  const [status] = await once(child, 'close');
  return {
    name,
    passed: status === 0,
    seconds: Math.round((Date.now() - started) / 1000),
    failures: failuresIn(lines),
  };
}

/** Mocha's closing account of each failed test, cut down to its name, the start of its error and its place. */
function failuresIn(lines) {
  const [, account = ''] = lines.join('\n').split(/^ {2}\d+ failing$/m);
  return account.split(/^(?= {2}\d+\) )/m).flatMap((failure) => {
    const written = failure.split('\n').filter((line) => line.trim());
    const [error, places] = [
      written.filter((line) => !/^\s+at /.test(line)),
      written.filter((line) => /\.test\.ts:/.test(line)),
    ];
    return [...error.slice(0, 6), ...places.slice(0, 1)].map((line) => line.trim().slice(0, 200));
  });
}
