import { storePath } from '../../../support/locations';
import { SHOW_LINE } from '../hooks/left-line';
import { QUIET_TEST } from '../hooks/quiet';

/** The agent waits for both, so each has a small bundle of its own. */
const HOOK_PROGRAM = 'hook.js';
const SERVER_PROGRAM = 'mcp.js';

interface Launch {
  /** A folder in `runtime`. */
  copy: string;
  /** The first of these that exists runs it. */
  engines: string[];
}

export function programOf(copy: string, name = 'cli.js'): string {
  return storePath('runtime', copy, 'dist', name);
}

const NO_ENGINE = 'PackedIn cannot start. Open the editor, or run packedin setup, to mend this.';

export function shellScript({ copy, engines }: Launch): string {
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
  is_answered && exit
  if is_quiet; then show_line; else printf '%s' "$input" | start "$@"; fi
else
  server=${quoteForShell(programOf(copy, SERVER_PROGRAM))}
  if [ "$1" = mcp ] && [ -f "$server" ]; then program=$server; fi
  start "$@"
fi
`;
}

export function batchScript({ copy, engines }: Launch): string {
  const literal = (text: string) => text.replaceAll('%', '%%');
  // The script is read in the console's code page, so paths go through variables where they can.
  const portable = (engine: string) => {
    const profile = process.env.USERPROFILE;
    return profile && engine.startsWith(profile)
      ? `%USERPROFILE%${literal(engine.slice(profile.length))}`
      : literal(engine);
  };
  const folder = `%PACKEDIN_HOME%\\runtime\\${copy}\\dist`;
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
    `if "%~1"=="mcp" if exist "${folder}\\${SERVER_PROGRAM}" set "program=${SERVER_PROGRAM}"`,
    `"%engine%" "${folder}\\%program%" %*`,
    'if "%~1"=="hook" exit /b 0',
    '',
  ].join('\r\n');
}

/** Libraries leave a plain path bare. An agent may trust a hook by its exact command, so the quotes must never change. */
export function quoteForShell(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
