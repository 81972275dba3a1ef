// Why a command failed, where the reason lies outside the code that was being written and so can come again.
import { ending, opening } from '../../../support/text';
import { anyOf, anyWords } from '../../../support/word-lists';

const LONGEST_LINE = 200;
/** An agent opens with this the output of any command that its sandbox denied, so it names no cause. */
const SANDBOX_NOTICE = 'failed in sandbox';
const SEARCHED_CHARACTERS = 200_000;

export interface Cause {
  /**
   * `misuse`: the program was called in a way that it does not take. `missing`: a program or package is not there.
   * `blocked`: a file or a setting is in the way. `service`: something is not running. `test`: a named test failed.
   */
  kind: 'misuse' | 'missing' | 'blocked' | 'service' | 'test';
  /** The line of the output that says so. */
  line: string;
}

const CUES: [Cause['kind'], RegExp][] = [
  [
    'misuse',
    anyWords(
      '(?:unexpected|unknown|unrecogni[sz]ed|invalid|illegal) (?:arguments?|options?|flag|switch|JSON field)',
      'no such option, accepts at most, a value is required, no matches found, no (?:library|bin) targets?',
    ),
  ],
  [
    'missing',
    anyWords(
      'command not found, is not recognized as, executable file not found, no such command, is not installed',
      'no module named, cannot find (?:module|package), missing go.sum entry, sh: (?:\\d+: )?\\S+: not found',
    ),
  ],
  [
    'blocked',
    anyWords(
      'permission denied, operation not permitted, read-only file system, no such file or directory',
      'not trusted, unsupported engine, externally-managed-environment, (?:variable|[A-Z]+_\\w+) is not set',
    ),
  ],
  ['service', anyWords('connection refused, ECONNREFUSED, cannot connect to the docker daemon')],
];

/** How Go, TAP, Node, Cargo, pytest, Python's unittest, Jest, Vitest, Bun and Mocha name a test that failed. */
const FAILED_TEST = new RegExp(
  `^${anyOf(
    '--- FAIL: \\S, not ok \\d+ , ✖ (?!failing tests), test \\S+ \\.\\.\\. FAILED, ---- \\S+ stdout ----',
    'FAILED \\S+::, FAIL: \\w+ \\(, ● .+ › , FAIL +\\S+ > , \\(fail\\) , \\d+\\) \\w',
  )}`,
);

/** A sandbox stops these, and the agent then runs the same command outside it, which a log's steps do not show. */
const NETWORK_DENIED = anyWords(
  'listen, bind, socket, dns error, could not resolve, no such host, ENOTFOUND, EAI_AGAIN',
);

/** Undefined for a slip in the code, such as a compiler's error, which is mended once and gone. */
export function causeOf(output: string): Cause | undefined {
  const lines = ending(output, SEARCHED_CHARACTERS)
    .split('\n')
    .map((line) => opening(line.trim(), LONGEST_LINE))
    .filter((line) => !line.startsWith(SANDBOX_NOTICE));
  for (const line of lines) {
    const [kind] = CUES.find(([, cue]) => cue.test(line)) ?? [];
    if (kind) return kind === 'blocked' && NETWORK_DENIED.test(line) ? undefined : { kind, line };
  }
  const line = lines.find((candidate) => FAILED_TEST.test(candidate));
  return line === undefined || lines.some((other) => NETWORK_DENIED.test(other)) ? undefined : { kind: 'test', line };
}
