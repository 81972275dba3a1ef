// Programs that only run the command after them, in some environment or under some limit.
import { wordList } from '../../support/word-lists';

interface Wrapper {
  /** Its options that take the next word. */
  valued?: string;
  /** How many words of its own come before the command. */
  operands?: number;
  /** With one of these options it does something else, or goes to another folder. */
  unless?: string;
}

const PLAIN = wordList(
  'nohup, setsid, builtin, chronic, unbuffer, winpty, cross-env, rtk, rtk proxy, rtk err, rtk summary, bundle exec, ' +
    'poetry run, pipenv run, pdm run, hatch run, pixi run, pnpm exec, yarn exec, asdf exec, rbenv exec, pyenv exec, ' +
    'devbox run, op run, doppler run, dotenvx run, infisical run',
);
const TIMEOUT = { valued: '-s, --signal, -k, --kill-after', operands: 1 };
const CONDA = { valued: '-n, --name, -p, --prefix' };
const WRAPPERS = new Map<string, Wrapper>([
  ...PLAIN.map((name): [string, Wrapper] => [name, {}]),
  ...Object.entries({
    sudo: { valued: '-u, -g, --user', unless: '-D, -l, -e' },
    doas: { valued: '-u' },
    env: { valued: '-u, --unset', unless: '-C, --chdir, -S' },
    command: { unless: '-v, -V' },
    exec: { valued: '-a' },
    time: { valued: '-f, -o' },
    nice: { valued: '-n' },
    ionice: { valued: '-c, -n' },
    stdbuf: { valued: '-i, -o, -e' },
    caffeinate: { valued: '-t, -w' },
    timeout: TIMEOUT,
    gtimeout: TIMEOUT,
    flock: { valued: '-w, -E', operands: 1 },
    taskset: { operands: 1 },
    dotenv: { valued: '-e, -v, -f' },
    'xvfb-run': { valued: '-s, -n' },
    'direnv exec': { operands: 1 },
    'rustup run': { operands: 1 },
    'fnm exec': { valued: '--using' },
    'volta run': { valued: '--node, --npm' },
    'uv run': { valued: '--with, --python, -p, --extra, --group, --package, --project', unless: '--directory, -m' },
    'conda run': CONDA,
    'mamba run': CONDA,
    'micromamba run': CONDA,
  }),
]);
/** These take any number of words of their own, up to a mark. */
const ENDED_BY = new Map([
  ['mise exec', ['--']],
  ['mise x', ['--']],
  ['aws-vault exec', ['--']],
  ['nix develop', ['-c', '--command']],
  ['nix shell', ['-c', '--command']],
]);
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const MOST_WRAPPERS = 12;

/** A program's name without its folder or `.exe`, in lower case. */
export function programName(path: string): string {
  return (path.split(/[\\/]/).at(-1) ?? '').toLowerCase().replace(/\.(?:exe|cmd)$/, '');
}

/** The words of the command that is run in the end. */
export function unwrap(written: string[]): string[] {
  let words = withoutAssignments(written);
  for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
    const inner = withoutAssignments(wrappedBy(words));
    if (inner.length === 0) break;
    words = inner;
  }
  // Alone, `env` only gives the rest of its pipeline something to search.
  return words.join(' ') === 'env' ? [] : words;
}

function withoutAssignments(words: string[]): string[] {
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  return start < 0 ? [] : words.slice(start);
}

function wrappedBy(words: string[]): string[] {
  const program = programName(words[0] ?? '');
  const withVerb = `${program} ${words[1] ?? ''}`;
  // This prints a file with parts left out, so its lines have no known place.
  if (withVerb === 'rtk read') return ['bat', ...words.slice(2, 3)];
  if (withVerb === 'rtk test') return words.slice(2);
  const mark = words.findIndex((word) => ENDED_BY.get(withVerb)?.includes(word));
  if (mark >= 0) return words.slice(mark + 1);
  const wrapper = WRAPPERS.get(withVerb) ?? WRAPPERS.get(program);
  if (!wrapper) return [];
  const { valued = '', unless = '' } = wrapper;
  let { operands = 0 } = wrapper;
  for (let index = WRAPPERS.has(withVerb) ? 2 : 1; index < words.length; index++) {
    const word = words[index] ?? '';
    if (!word.startsWith('-') && operands-- <= 0) return words.slice(index);
    if (wordList(unless).includes(word.split('=')[0] ?? '')) return [];
    if (wordList(valued).includes(word)) index++;
  }
  return [];
}
