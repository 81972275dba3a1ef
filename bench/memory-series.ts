// The series of sessions from one repository on which memory is measured.
import fs from 'node:fs';
import path from 'node:path';
import { readMeta } from '../src/agents/shared/sessions/log';
import { SHARED } from '../test/harness/corpus';
import { scratchFolder } from '../test/harness/isolate';

/** The sessions ran in many work trees. All are moved to this folder, which does not exist. */
export const PROJECT = path.resolve('/packedin-bench/project');
const CORPUS = path.join(SHARED, 'corpus', 'more');
const REPOSITORY = 'jdx/mise';

/** Oldest first. Empty without ../shared. */
export async function listSeries() {
  if (!fs.existsSync(CORPUS)) return [];
  const rows = fs.readFileSync(path.join(CORPUS, 'SOURCES.tsv'), 'utf8').trim().split('\n');
  const names = rows
    .map((row) => row.split('\t'))
    .flatMap(([name, repository]) => (repository === REPOSITORY ? name : []));
  const sessions = await Promise.all(names.map((name) => readMeta(path.join(CORPUS, name))));
  return sessions.sort((one, other) => one.startedAt.localeCompare(other.startedAt));
}

/** Writes a copy that ran in `PROJECT` and ends before the time `until`, and gives its path. */
export function moveToProject(session, until = '9999') {
  const lines = fs.readFileSync(session.path, 'utf8').split('\n');
  const end = lines.findIndex((line) => (/^\{"timestamp":"([^"]+)"/.exec(line)?.[1] ?? '') >= until);
  const file = path.join(scratchFolder('rollout'), path.basename(session.path));
  fs.writeFileSync(file, `${lines.slice(0, end < 0 ? undefined : end).join('\n')}\n`.replaceAll(session.cwd, PROJECT));
  return file;
}
