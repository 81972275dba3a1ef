import { counted, ending, formatTime, opening } from '../../support/text';
import type { LatestCheckpoint, VerifiedCheckpoint } from './latest';
import { STATEMENT_PARTS, type Checkpoint } from './model';
import type { FileStatus, Movement, Verification } from './verify';

const LONGEST_PATH = 160;
const SHORT_COMMIT = 12;

/** How many characters the author's words may take in all, and how many each list of files. */
export interface Room {
  statement: number;
  fileList: number;
}

/** How a reader is told a time, and the files that have not changed. */
interface Manner extends Room {
  time: (time: string) => string;
  unchanged: (files: string[]) => string[];
}

const FOR_A_PERSON: Manner = {
  statement: Infinity,
  fileList: Infinity,
  time: formatTime,
  unchanged: (files) => (files.length > 0 ? [`- ${counted(files.length, 'file is', 'files are')} unchanged.`] : []),
};

type Described = VerifiedCheckpoint & Partial<LatestCheckpoint>;

const AUTHORS: Record<Checkpoint['author'], string> = {
  agent: 'Written by the agent',
  user: 'Written by the user',
  automatic: 'Saved automatically by PackedIn',
};

/**
 * A checkpoint and its verification for an agent, which need not read an unchanged file again. It holds no current or
 * local time, so that equal packs stay equal.
 */
export function describeCheckpoint(latest: Described, room: Room): string {
  const unchanged = (files: string[]) => listFiles('Unchanged', files, room.fileList);
  return describe(latest, { ...room, time: (time) => time, unchanged });
}

export function describeForPerson(latest: Described): string {
  return describe(latest, FOR_A_PERSON);
}

function describe(latest: Described, manner: Manner): string {
  const { checkpoint, laterAutomatic, problems = [] } = latest;
  const lines = [
    sumUp(latest.verification),
    `${AUTHORS[checkpoint.author]} at ${manner.time(checkpoint.createdAt)}${checkpoint.handoff ? ', asking for a handoff' : ''}.`,
    ...describeStatement(checkpoint, manner.statement),
    `Verification, by code, of ${showPath(checkpoint.workTree.root)} against this checkpoint:`,
    ...describeVerification(latest, manner),
  ];
  if (laterAutomatic) {
    const heading = `Against the automatic checkpoint of ${manner.time(laterAutomatic.checkpoint.createdAt)}, before a compaction:`;
    const differences = describeVerification(laterAutomatic, manner);
    lines.push(...(laterAutomatic.verification.matches ? [`${heading} nothing differs.`] : [heading, ...differences]));
  }
  if (problems.length > 0) {
    lines.push(`${counted(problems.length, 'checkpoint file')} could not be read, so this may not be the latest.`);
  }
  return lines.join('\n');
}

/** One line that says whether anything has moved. */
function sumUp(verification: Verification): string {
  const { matches, branch, head } = verification;
  if (matches) return 'Nothing has changed since the checkpoint.';
  const { changed, deleted, others } = sortFiles(verification);
  const findings = [
    changed.length + others.length > 0 && `${counted(changed.length + others.length, 'file')} changed or new`,
    deleted.length > 0 && `${counted(deleted.length, 'file')} deleted`,
    branch.moved && 'another branch',
    head.moved && 'HEAD moved',
    head.unknown && 'branch and HEAD unknown',
  ];
  return `Since the checkpoint: ${findings.filter(Boolean).join(', ')}.`;
}

function sortFiles({ files, otherChanges, otherDeletions }: Verification) {
  const withStatus = (wanted: FileStatus) => files.filter(({ status }) => status === wanted).map(({ path }) => path);
  return {
    changed: withStatus('changed'),
    deleted: [...withStatus('missing'), ...otherDeletions],
    others: otherChanges.filter((file) => !otherDeletions.includes(file)),
    unchanged: withStatus('unchanged'),
  };
}

/** Short parts stay whole, and the long ones share the room that is left. */
function describeStatement(checkpoint: Checkpoint, room: number): string[] {
  const parts = STATEMENT_PARTS.flatMap(([key, label]) => (checkpoint[key] ? [{ label, text: checkpoint[key] }] : []));
  let left = room;
  for (const [index, part] of parts.toSorted((one, other) => one.text.length - other.text.length).entries()) {
    const share = Math.floor(left / (parts.length - index));
    left -= Math.min(share, part.text.length);
    if (part.text.length > share) part.text = `${opening(part.text, share)}… (cut: verify gives all of it)`;
  }
  // Every line is quoted, so that none can pass for a heading or for the verification.
  return parts.map(({ label, text }) => `> ${label}: ${text.replace(/\r\n?|\n/g, '\n>   ')}`);
}

function describeVerification({ checkpoint, verification }: VerifiedCheckpoint, manner: Manner): string[] {
  const room = manner.fileList;
  const { branch, head, files } = verification;
  const { git, filesLeftOut } = checkpoint.workTree;
  const { changed, deleted, others, unchanged } = sortFiles(verification);
  const commit = (hash: string | null) => hash?.slice(0, SHORT_COMMIT) ?? 'no commit';
  const gitLines = [
    describeMovement('Branch', branch, (name) => (name ? showPath(name) : 'none')),
    describeMovement('HEAD', head, commit),
  ];
  return [
    ...(head.unknown
      ? [`- Branch and HEAD are unknown: git gave no answer ${git ? 'now' : 'at the checkpoint'}.`]
      : git
        ? gitLines
        : ['- No git repository.']),
    ...listFiles('Changed', changed, room),
    ...listFiles('Deleted', deleted, room),
    ...listFiles('Changed or new, outside the checkpoint', others, room),
    ...manner.unchanged(unchanged),
    ...(files.length === 0 ? ['- The checkpoint holds no files.'] : []),
    ...(filesLeftOut > 0 ? [`- Not compared: ${counted(filesLeftOut, 'file')} that the checkpoint left out.`] : []),
  ];
}

function describeMovement(what: string, movement: Movement, show: (value: string | null) => string): string {
  return movement.moved
    ? `- ${what} moved from ${show(movement.before)} to ${show(movement.now)}.`
    : `- ${what} has not moved: ${show(movement.now)}.`;
}

function listFiles(label: string, files: string[], room: number): string[] {
  if (files.length === 0) return [];
  let used = 0;
  const shown = files.map(showPath).filter((name) => (used += name.length + 2) <= room);
  const rest = shown.length < files.length ? [`${files.length - shown.length} not listed`] : [];
  return [`- ${label} (${files.length}): ${[...shown, ...rest].join(', ')}`];
}

/** A file's name can hold any text, so all but plain names are shown as quoted strings. */
export function showPath(file: string): string {
  const short = file.length > LONGEST_PATH ? `…${ending(file, LONGEST_PATH)}` : file;
  return /^[\p{L}\p{N}_./\\:@+…-]+$/u.test(short) ? short : JSON.stringify(short);
}
