// How the project is built and tested, from the commands that passed.
import path from 'node:path';
import { readCommand } from '../../../core/shell/commands';
import type { Step } from '../../../core/history/steps';
import { anyOf } from '../../../support/word-lists';
import { recordId, type MemoryRecord, type RecordContent } from '../record';
import { programsIn, shapeOf } from './fingerprint';
import type { LearnedRecord, LearningSource } from './model';
import { directoryOf, outcomeOf, repeatableCommand } from './runs';

const MOST_THREADS = 20;
const PURPOSES = { test: 'Tests', build: 'Build or lint' };
/** What a later part of the same line depends on. */
const SETS_THE_SCENE = new RegExp(`^${anyOf('cd, source, \\., export, nvm use')} `);
const NO_EXAMPLE = new RegExp(anyOf('[|;$`], \\bcd ["\\u0027]?[/~], --help, --version, --list, --dry-run'));

/** One record for each way to build or test, such as `cargo test`, with the shortest line that passed as its example. */
export function commandRecords(source: LearningSource): LearnedRecord[] {
  const passed = source.steps.filter((step) => step.purpose in PURPOSES && outcomeOf(step) === 'passed');
  const longestFirst = passed
    .flatMap((step) => recordsOfStep(step, source))
    .sort((one, other) => other.content.text.length - one.content.text.length);
  return [...new Map(longestFirst.map((record) => [record.id, record])).values()];
}

function recordsOfStep(step: Step, { threadId, cwd, toProjectPath, placeOf }: LearningSource): LearnedRecord[] {
  const line = repeatableCommand(step)?.replace(`cd ${cwd} && `, '');
  // The root itself has no path from the root, so the folder is found through a name in it.
  const inside = toProjectPath(path.join(directoryOf(step, cwd), 'name'));
  if (!line || !inside || NO_EXAMPLE.test(line)) return [];
  const folder = path.posix.dirname(inside);
  const parts = line.split('&&').map((part) => part.trim());
  return parts.flatMap((part, index): LearnedRecord[] => {
    const purpose = readCommand(part)[0]?.purpose;
    const [program] = programsIn(part);
    if (!program || (purpose !== 'test' && purpose !== 'build')) return [];
    const example = [...parts.slice(0, index).filter((earlier) => SETS_THE_SCENE.test(earlier)), part].join(' && ');
    const text = `${PURPOSES[purpose]}: \`${example}\`${folder === '.' ? '' : ` in ${folder}`}`;
    const content = { text, ...placeOf(step.position), files: [], threads: [threadId] };
    const id = recordId('command', folder, shapeOf(program));
    return [{ id, content: { kind: 'command', origin: 'observed', ...content }, merge }];
  });
}

function merge(current: MemoryRecord, learned: RecordContent): RecordContent | undefined {
  const known = current.threads ?? [];
  const threads = [...new Set([...known, ...(learned.threads ?? [])])].slice(0, MOST_THREADS);
  const isPlainer = !current.edited && learned.text.length < current.text.length;
  if (!isPlainer && threads.length === known.length) return undefined;
  return { ...current, ...(isPlainer && learned), threads };
}
