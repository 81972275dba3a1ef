// Codex is given one path that never changes: a small script in the store, which starts a copy of PackedIn beside it.
// An editor deletes an extension's folder after an update, and Codex may well run before the new version has.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { version } from '../../../package.json';
import { SHOW_LINE } from '../hooks/left-line';
import { QUIET_TEST } from '../hooks/quiet';
import { listFolder, makePrivateFolder, pathExists, renameWithRetry, writeFileAtomically } from '../../support/files';
import { sha256 } from '../../support/hash';
import { shippedPath, storePath } from '../../support/locations';
import { readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../support/stored';
import { compareVersions } from '../../support/text';

const ENGINES_KEPT = 3;
const HOOK_PROGRAM = 'hook.js';
const WINDOWS = process.platform === 'win32';

const installationSchema = z.object({
  version: z.string(),
  /** The copy's folder in `runtime`, and that of the copy before it, which a running server may still load from. */
  copy: z.string(),
  previousCopy: z.string().optional(),
  /** Programs that have run PackedIn: Node, or an editor that can act as Node. */
  engines: z.array(z.string()),
});

type Installation = z.infer<typeof installationSchema>;

const FORMAT: StoredFormat<Installation> = { name: 'installation record', version: 1, schema: installationSchema };

export function launcherPath(): string {
  return storePath('bin', WINDOWS ? 'packedin.cmd' : 'packedin');
}

/** Codex gives this to the session's shell, which on Windows may be PowerShell or cmd. */
export function hookCommand(): string {
  return WINDOWS ? `cmd /d /c call "${launcherPath()}" hook` : `${quoteForShell(launcherPath())} hook`;
}

/** Points the launcher at a copy of this PackedIn, unless another editor has installed a later release. */
export async function installLauncher(): Promise<void> {
  const before = await readInstallation();
  const laterIsInstalled =
    before !== undefined && compareVersions(before.version, version) > 0 && (await pathExists(programOf(before.copy)));
  const current = laterIsInstalled ? before : { version, copy: await copyProgram() };
  const installation: Installation = {
    ...current,
    previousCopy: current.copy === before?.copy ? before.previousCopy : before?.copy,
    engines: [...new Set([process.execPath, ...(before?.engines ?? [])])].slice(0, ENGINES_KEPT),
  };
  const script = WINDOWS ? batchScript(installation) : shellScript(installation);
  if (script === (await fs.readFile(launcherPath(), 'utf8').catch(() => undefined)) && before) return;
  await writeFileAtomically(launcherPath(), script, 0o700);
  await writeStored(storePath('runtime.json'), installation, FORMAT);
  for (const name of await listFolder(storePath('runtime'))) {
    const inUse = name === installation.copy || name === installation.previousCopy || name.endsWith('.tmp');
    if (!inUse) await fs.rm(storePath('runtime', name), { recursive: true, force: true });
  }
}

/** After an update of the extension or of the editor, brings a launcher that was set up earlier up to date. */
export async function refreshLauncher(): Promise<void> {
  if (await pathExists(launcherPath())) await installLauncher();
}

/** Whether the launcher and the copy that it starts are both there. */
export async function launcherIsInstalled(): Promise<boolean> {
  const installation = await readInstallation();
  return !!installation && (await pathExists(launcherPath())) && (await pathExists(programOf(installation.copy)));
}

/** A damaged record is simply written again. One of a newer format is an error. */
function readInstallation(): Promise<Installation | undefined> {
  return readStored(storePath('runtime.json'), FORMAT).catch(undefinedIfDamaged);
}

function programOf(copy: string, name = 'cli.js'): string {
  return storePath('runtime', copy, 'dist', name);
}

async function copyProgram(): Promise<string> {
  const copy = `${version}-${sha256(await fs.readFile(shippedPath('dist', 'cli.js'))).slice(0, 8)}`;
  if (await pathExists(programOf(copy))) return copy;
  const temporary = storePath('runtime', `${randomBytes(6).toString('hex')}.tmp`);
  await makePrivateFolder(temporary);
  try {
    for (const part of ['dist', 'media', 'package.json']) {
      await fs.cp(shippedPath(part), path.join(temporary, part), { recursive: true, dereference: true });
    }
    // Two windows may update at the same moment, and then the first copy stands.
    if (await pathExists(programOf(copy))) return copy;
    await fs.rm(storePath('runtime', copy), { recursive: true, force: true });
    await renameWithRetry(temporary, storePath('runtime', copy));
    return copy;
  } finally {
    await fs.rm(temporary, { recursive: true, force: true });
  }
}

const NO_ENGINE = 'PackedIn cannot start. Open the editor, or run packedin setup, to mend this.';

function shellScript({ copy, engines }: Installation): string {
  return `#!/bin/sh
# Written by PackedIn, and replaced when it updates.
export PACKEDIN_HOME=${quoteForShell(storePath())} ELECTRON_RUN_AS_NODE=1
program=${quoteForShell(programOf(copy))}
${QUIET_TEST}
${SHOW_LINE}
start() {
  for engine in ${engines.map(quoteForShell).join(' ')} "$(command -v node)"; do
    if [ -x "$engine" ] && [ -f "$program" ]; then exec "$engine" "$program" "$@"; fi
  done
  echo '${NO_ENGINE}' >&2
  [ "$1" = hook ]
}
if [ "$1" = hook ]; then
  program=${quoteForShell(programOf(copy, HOOK_PROGRAM))}
  input=$(command -p cat)
  if is_quiet; then show_line; else printf '%s' "$input" | start "$@"; fi
else
  start "$@"
fi
`;
}

function batchScript({ copy, engines }: Installation): string {
  const literal = (text: string) => text.replaceAll('%', '%%');
  // The script is read in the console's code page, so paths go through variables where they can.
  const portable = (engine: string) => {
    const profile = process.env.USERPROFILE;
    return profile && engine.startsWith(profile)
      ? `%USERPROFILE%${literal(engine.slice(profile.length))}`
      : literal(engine);
  };
  return [
    '@echo off',
    'rem Written by PackedIn, and replaced when it updates.',
    'setlocal',
    'set "PACKEDIN_HOME=%~dp0.."',
    'set "ELECTRON_RUN_AS_NODE=1"',
    'set "engine=node"',
    ...engines.toReversed().map((engine) => `if exist "${portable(engine)}" set "engine=${portable(engine)}"`),
    'set "program=cli.js"',
    `if "%~1"=="hook" set "program=${HOOK_PROGRAM}"`,
    `"%engine%" "%PACKEDIN_HOME%\\runtime\\${copy}\\dist\\%program%" %*`,
    'if "%~1"=="hook" exit /b 0',
    '',
  ].join('\r\n');
}

/** Libraries leave a plain path bare. Codex trusts a hook by its exact command, so the quotes must never change. */
function quoteForShell(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
