// A user's machine as a release left it: PackedIn's store, Codex's home and a project. It is kept as a tree of files
// in which all that depends on the place is a placeholder.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { globSync } from 'tinyglobby';
import { scratchFolder } from '../harness/isolate';
import { compareVersions } from '../../src/support/text';

export const THREAD_ID = '019b0000-0000-7000-8000-000000000001';

const BINARY_ENDINGS = ['.png', '.sqlite'];

/** The releases that are pinned, each a folder here. */
export const RELEASES = fs.readdirSync(__dirname).filter((name) => /^\d+\.\d+\.\d+$/.test(name));

/** What every release stored must open, and what the latest one documents must go on working. */
export const LATEST_RELEASE = RELEASES.toSorted(compareVersions).at(-1);

export const readPinned = (release, name) => JSON.parse(fs.readFileSync(path.join(__dirname, release, name), 'utf8'));

/** Makes an empty machine, and points this process's homes at it. */
export function emptyMachine() {
  const root = scratchFolder('machine');
  const [store, codexHome, project, outside] = ['store', 'codex', 'shop', 'outside/tariffs.md'].map((name) =>
    path.join(root, name),
  );
  Object.assign(process.env, { PACKEDIN_HOME: store, CODEX_HOME: codexHome });
  return { root, store, codexHome, project, outside };
}

export function restoreMachine(release) {
  const machine = emptyMachine();
  const replacements = placeholders(machine);
  copyTree(path.join(__dirname, release, 'machine'), machine.root, ['**'], replacements, [['dot-', '.']]);
  renewChecksums(release, machine);
  fs.chmodSync(path.join(machine.store, 'bin/packedin'), 0o700);
  commitSources(machine.project);
  return machine;
}

/** A pack's checksums are of its files as they were in the old place. Those that name no place keep theirs. */
function renewChecksums(release, { root }) {
  for (const list of globSync('store/packs/*/checksums.json', { cwd: root })) {
    const stored = JSON.parse(fs.readFileSync(path.join(root, list), 'utf8'));
    for (const name of Object.keys(stored.sha256)) {
      const [saved, restored] = [path.join(__dirname, release, 'machine'), root].map((folder) =>
        fs.readFileSync(path.join(folder, path.dirname(list), name)),
      );
      if (!saved.equals(restored)) stored.sha256[name] = createHash('sha256').update(restored).digest('hex');
    }
    fs.writeFileSync(path.join(root, list), JSON.stringify(stored));
  }
}

/** Names lose their leading dot, since git would obey a library's own .gitignore. */
export function saveMachine(machine, patterns, folder) {
  const replacements = placeholders(machine).map(([placeholder, value]) => [value, placeholder]);
  copyTree(machine.root, folder, patterns, replacements, [['/.', '/dot-']]);
}

/** The commit is the same on every machine, so a checkpoint's HEAD still holds. */
export function commitSources(project) {
  const identity = { NAME: 'Test', EMAIL: 'test@example.invalid', DATE: '2026-01-12T08:00:00Z' };
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  for (const [key, value] of Object.entries(identity)) env[`GIT_AUTHOR_${key}`] = env[`GIT_COMMITTER_${key}`] = value;
  for (const args of ['init --initial-branch main', 'add src docs', 'commit --message Start']) {
    execFileSync('git', args.split(' '), { cwd: project, env, stdio: 'pipe' });
  }
}

/** The store names folders and files by hashes of paths. A later build must go on finding them under those names. */
function placeholders({ root, project, outside }) {
  const hash = (text, length) => createHash('sha256').update(text).digest('hex').slice(0, length);
  return [
    ['{{root}}', root],
    ['{{node}}', process.execPath],
    ['{{project-24}}', hash(project, 24)],
    ['{{project-10}}', hash(project, 10)],
    ['{{outside-32}}', hash(outside, 32)],
    ['{{outside-12}}', hash(outside, 12)],
  ];
}

function copyTree(from, to, patterns, replacements, renames) {
  for (const name of globSync(patterns, { cwd: from, dot: true })) {
    const target = path.join(to, replaceAll(name, [...replacements, ...renames]));
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, convert(name, fs.readFileSync(path.join(from, name)), replacements));
  }
}

function convert(name, bytes: Buffer, replacements) {
  if (name.endsWith('.gz')) return gzipSync(replaceAll(gunzipSync(bytes).toString(), replacements));
  if (!BINARY_ENDINGS.includes(path.extname(name))) return replaceAll(bytes.toString(), replacements);
  for (const [text] of replacements)
    assert.ok(!bytes.includes(text), `${name} holds ${text}, which cannot be replaced.`);
  return bytes;
}

function replaceAll(text, replacements) {
  return replacements.reduce((result, [from, to]) => result.replaceAll(from, () => to), text);
}
