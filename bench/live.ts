// Compares what a real model knows about a long session after no compaction, Codex's own, PackedIn's as text and as
// pages, and Codex's with a restore of each size. It runs on the user's account, through their Codex.
// docs/live-benchmark.md gives the method.
import { Command } from 'commander';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { cancellable, confirm, isInteractive, YES_FLAG } from '../src/front/cli/interaction';
import { JSON_FLAG, printNotice, printResult } from '../src/front/cli/output';
import { addPackOptions } from '../src/front/cli/pack-options';
import { AppServer } from '../src/agents/codex/app-server/client';
import { locateCodex } from '../src/agents/codex/locate';
import { resolveModel } from '../src/agents/codex/app-server/side-thread';
import { densityFor } from '../src/features/handoff/densities';
import { Random } from '../src/features/sample/random';
import { writeSampleSession } from '../src/features/sample/sample-session';
import { parseBudget, PRESETS } from '../src/core/pack/budget';
import { parseAddress } from '../src/core/history/address';
import { resolveSession } from '../src/agents/shared/sessions/discover';
import { readLines } from '../src/agents/shared/lines';
import { readSession } from '../src/agents/shared/history/read';
import { describeError, PackedInError, UsageError } from '../src/support/errors';
import { formatNumber } from '../src/support/text';
import { type ArmResult, runArms } from './live-arms';
import { makeQuestions } from './live-questions';
import { describeSummary, summarize } from './live-report';

const WINDOW_SHARE = 0.8;
const SAMPLE_TOKENS = 205_000;
/** For the estimate. A compaction sends the whole session, and a call with a pack about a third as much. */
const SESSIONS_SENT = { perSeed: 4.7, perSize: 1.7 };

async function main(folder: string) {
  const command = addPackOptions(new Command('npm run bench:live --'))
    .argument('[session]', "a rollout's path or a thread id (default: a made-up session for each seed)")
    .option('--seeds <count>', 'how many times to run', wholeNumber, 5)
    .option('--sizes <sizes>', 'the sizes of restore to compare (default: --budget, or lean,balanced,full)', sizeList)
    .option('--tokens <count>', 'the length of a made-up session', wholeNumber, SAMPLE_TOKENS)
    .option('--model <model>', "the model to ask (default: Codex's)")
    .option(...YES_FLAG)
    .option(...JSON_FLAG)
    .parse();
  const options = command.opts();
  options.sizes ??= command.getOptionValueSource('budget') === 'cli' ? [options.budget] : Object.keys(PRESETS);
  const real = command.args[0] ? await cutSession(await resolveSession(command.args[0]), folder) : undefined;
  const sessionsSent = SESSIONS_SENT.perSeed + SESSIONS_SENT.perSize * options.sizes.length;
  const cost = formatNumber(options.seeds * sessionsSent * (real?.tokens ?? options.tokens));
  printNotice(`This spends an estimated ${cost} tokens on your account.`);
  if (!options.yes && !isInteractive()) throw new UsageError('Nobody is there to agree.', 'Add --yes to go on.');
  if (!options.yes) await confirm('Go on?');
  const report = await cancellable((signal) => runSeeds(options, real?.path, folder, signal));
  printResult(
    options,
    report,
    () => `${report.model}, pages at "${report.density}"\n\n${describeSummary(report.arms)}`,
  );
}

async function runSeeds({ seeds, tokens, model, budget, sizes, ...options }, realPath, folder, signal) {
  const server = await AppServer.start(await locateCodex(), { signal, cwd: folder });
  try {
    const choice = await resolveModel(server, { model });
    const remembered = await densityFor(choice.provider, choice.model);
    const density = options.density ?? (remembered === 'text' ? 'standard' : remembered);
    // From here on, packs go to a store that is removed at the end.
    process.env.PACKEDIN_HOME = path.join(folder, 'store');
    const results: ArmResult[] = [];
    for (let seed = 1; seed <= seeds; seed++) {
      const sessionPath = realPath ?? (await writeSampleSession(path.join(folder, `${seed}`), { seed, tokens })).path;
      const questions = makeQuestions((await readSession(sessionPath)).events, new Random(seed));
      if (!questions.length) throw new PackedInError('The session gives no questions.', 'Choose a longer one.');
      printNotice(`Seed ${seed} of ${seeds}: ${questions.length} questions`);
      results.push(...(await runArms({ server, choice, sessionPath, questions, budget, sizes, density })));
    }
    return { model: choice.model, density, seeds, arms: summarize(results) };
  } finally {
    await server.close();
  }
}

/** A copy of a session up to where it passes 80% of its window, or Codex first compacts it. */
async function cutSession(file: string, folder: string) {
  const { usage, events, windowTokens = Infinity } = await readSession(file);
  const firstCompaction = events.findIndex(({ kind }) => kind === 'compaction');
  const end = usage.findIndex(
    ({ usedTokens, eventCount }) =>
      usedTokens > windowTokens * WINDOW_SHARE || (firstCompaction >= 0 && eventCount > firstCompaction),
  );
  const last = usage.at(end < 0 ? -1 : Math.max(0, end - 1));
  if (!last) throw new PackedInError(`${file} has no token counts.`, 'Choose a session from a later Codex.');
  printNotice(`The session is taken at ${formatNumber(last.usedTokens)} tokens.`);
  const copy = path.join(folder, path.basename(file).replace(/\.zst$/, ''));
  const lastLine = parseAddress(last.address)?.line ?? 0;
  for await (const { number, text = '' } of readLines(file)) {
    if (number > lastLine) break;
    await fs.appendFile(copy, `${text}\n`);
  }
  return { path: copy, tokens: last.usedTokens };
}

function sizeList(text: string) {
  return [...new Set(text.split(',').map(parseBudget))];
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new UsageError(`"${text}" is not a count.`, 'Give a whole number above 0.');
  return Number(text);
}

void fs.mkdtemp(path.join(os.tmpdir(), 'packedin-live-')).then(async (folder) => {
  await main(folder).catch((error) => {
    printNotice(describeError(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  });
  await fs.rm(folder, { recursive: true, force: true });
});
