// The arguments of the programs whose options decide what is changed: git, sed and perl.
import { wordList } from '../../support/word-lists';
import type { SimpleCommand } from './parse';

const GIT_OPTIONS_WITH_VALUE = wordList('-C, -c, --git-dir, --work-tree, --namespace');
const COMMIT_OPTION_WITH_VALUE = /^(?:-[a-z]*[mF]|--message|--file|--author|--date)$/;
const COMMITS_NOTHING = wordList('--dry-run, --short, --porcelain, --long, --help, -h');

/** Each pattern takes a whole cluster of options, such as `-pi.bak`, in which some letters end the cluster. */
const EDITORS = new Map([
  [
    'sed',
    {
      inPlace: /^(?:-[nErsuz]*[iI]|--in-place)/,
      scriptFollows: /^(?:-[nErsuz]*[ef]|--expression|--file)$/,
      hasScript: /^(?:-[nErsuz]*[ef].|--expression=|--file=)/,
      valueFollows: /^(?:-l|--line-length)$/,
    },
  ],
  [
    'perl',
    {
      inPlace: /^-[\dalnpswW]*i/,
      scriptFollows: /^-[\dalnpswW]*[eE]$/,
      hasScript: /^-[\dalnpswW]*[eE]./,
      valueFollows: /^-I$/,
    },
  ],
]);

/** A command of git with its verb first, and the folders that `-C` named. Any other comes back as it is. */
export function withoutGitOptions(command: SimpleCommand): { command: SimpleCommand; folders: string[] } {
  const { program, args } = command;
  const folders: string[] = [];
  let verb = 0;
  for (; program === 'git' && args[verb]?.startsWith('-'); verb++) {
    if (args[verb] === '-C') folders.push(args[verb + 1] ?? '.');
    if (GIT_OPTIONS_WITH_VALUE.includes(args[verb] ?? '')) verb++;
  }
  return { command: verb > 0 ? { ...command, args: args.slice(verb) } : command, folders };
}

export function makesCommit({ program, args }: SimpleCommand): boolean {
  if (program !== 'git' || args[0] !== 'commit') return false;
  return !args.some(
    (word, index) => COMMITS_NOTHING.includes(word) && !COMMIT_OPTION_WITH_VALUE.test(args[index - 1] ?? ''),
  );
}

/** The files that sed or perl is given, and whether it writes them back. */
export function readEditor({ program, args }: SimpleCommand): { files: string[]; inPlace: boolean } | undefined {
  const syntax = EDITORS.get(program === 'gsed' ? 'sed' : program);
  if (!syntax) return undefined;
  const operands: string[] = [];
  let [inPlace, hasScript] = [false, false];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? '';
    // Perl hands all that follows its script's file to that script.
    if (!word.startsWith('-') || (program === 'perl' && operands.length > 0)) operands.push(word);
    else if (syntax.inPlace.test(word)) {
      inPlace = true;
      // BSD's sed takes the backup's ending as a word of its own.
      if (program === 'sed' && word.endsWith('i') && /^(?:\.(?:bak|orig|old|tmp))?$/.test(args[index + 1] ?? '-'))
        index++;
    } else {
      hasScript ||= syntax.scriptFollows.test(word) || syntax.hasScript.test(word);
      if (syntax.scriptFollows.test(word) || syntax.valueFollows.test(word)) index++;
    }
  }
  return { files: operands.slice(hasScript ? 0 : 1), inPlace };
}

export function editsInPlace(command: SimpleCommand): boolean {
  return readEditor(command)?.inPlace === true;
}
