import assert from 'node:assert/strict';
import { readCommand } from '../../../src/core/shell/commands';
import { changedPaths, partsDone } from '../../../src/core/history/changes';
import { deriveSteps } from '../../../src/core/history/steps';
import { rollout } from '../../harness/rollout-builder';

async function stepsOf(builder) {
  const { events, meta } = await builder.read();
  return deriveSteps(events, meta.cwd);
}

describe('what a command does', () => {
  const cases = {
    "cd web && sed -n '5,9p' 'a b.ts'; head -n 3 c.ts": 'read web/a b.ts:5-9 web/c.ts:1-3',
    "nl -ba a.ts | sed -n '100,200p' | head -20": 'read a.ts:100-119',
    'cat a.ts | grep x\ntail -n 5 b.log': 'read a.ts:?-? b.log:?-?',
    "cat > new.ts <<'E'\ncat secret.txt\nE": 'edit >new.ts',
    "sed -i 's/a/b/' a.ts 2>/dev/null": 'edit >a.ts',
    'Get-Content a.ps1 | Select-Object -Skip 10 -First 5': 'read a.ps1:11-15',
    'CI=1 pnpm --filter web test 2>&1 | tail': 'test',
    'sed --in-place s/a/b/ a.ts': 'edit >a.ts',
    'sed -i -e s/a/b/ -e s/c/d/ a.ts': 'edit >a.ts',
    "sed -E -i '' s/a/b/ a.ts b.ts": 'edit >a.ts >b.ts',
    'perl -0pi.bak -e s/a/b/ a.ts': 'edit >a.ts',
    'perl -Ilib -Mstrict t/a.t -i b': 'other',
    'git -C web rm a.ts': 'edit >web/a.ts',
    'rtk cat a; timeout -k 5 60 cat b; env -u X Y=1 nice -n 5 cat c': 'read a:1-? b:1-? c:1-?',
    'mise exec node@22 -- cat a; direnv exec . cat b': 'read a:1-? b:1-?',
    "bash -lc 'cd web && cat a'; cat b": 'read web/a:1-? b:1-?',
    'uv run --with x pytest': 'test',
    'command -v pytest': 'other',
    'rg -n "npm test" docs': 'search',
    'env | rg HOME': 'search',
    'cat $FILE *.md': 'read',
    '(cd web && ls); cat src/b.ts': 'read src/b.ts:1-?',
    '(cd web; (cd lib; cat a); cat b); cat c': 'read web/lib/a:1-? web/b:1-? c:1-?',
    '{ cd web; cat a; }; cat b': 'read web/a:1-? web/b:1-?',
    'top=$(cd web && cat a); cat b': 'read b:1-?',
    'cd web && ls & cat b': 'read b:1-?',
    'cd web | true; cat b': 'read b:1-?',
    'pushd web; cat a; popd; cat b': 'read web/a:1-? b:1-?',
    'cd web; cat a; cd -; cat b': 'read web/a:1-? b:1-?',
    'if [ -f a ]; then rm a; fi': 'edit >a',
    '{ echo a; echo b; } > list': 'edit >list',
    'out="$(npm test)"': 'test',
    '& "C:\\node\\npm.cmd" test; Get-Content b': 'test b:1-?',
    '(Get-Content a).Count; Get-Content b': 'other a:1-? b:1-?',
    "@'\ntext\n'@ | Set-Content a.ts": 'edit >a.ts',
  };
  for (const [command, expected] of Object.entries(cases)) {
    it(JSON.stringify(command), async () => {
      const [step] = await stepsOf(rollout().command(command));
      const reads = step.reads.map((read) => `${read.path}:${read.from ?? '?'}-${read.to ?? '?'}`);
      assert.equal([step.purpose, ...reads, ...changedPaths(step).map((file) => `>${file}`)].join(' '), expected);
    });
  }

  it('tells where a here-document holds the whole of a file', () => {
    const command = "cat > a <<'E'\n$one\nE\ncat <<E | tee b\ntwo\nE\ncat >> c <<E\nmore\nE\ncat > d <<E\n$HOME\nE";
    const written = readCommand(command).flatMap((part) => part.written);
    assert.deepEqual(
      Object.fromEntries(written.map(({ path, content }) => [path, content && command.slice(...content)])),
      { a: '$one\n', b: 'two\n', c: undefined, d: undefined },
    );
  });
});

describe('what a line changed before it failed', () => {
  const cases = [
    ["sed -i 's/x/y/' a.ts && npm test", '1 failed', ['a.ts']],
    ["cd web && mkdir -p lib && cat > lib/a.ts <<'E'\nx\nE\nnpm test", '1 failed', ['web/lib/a.ts']],
    ['npm run build; rm a && mv b c && npm test', 'Error: no', ['a', 'b', 'c']],
    ['rm a && vitest', 'bash: line 1: vitest: command not found', ['a']],
    ['rm a && mv b c && npm test', "mv: cannot stat 'b': No such file or directory", ['a']],
    ["sed -i 's/x/y/' a.ts && npm test", "sed: can't read a.ts: No such file or directory", []],
    ['cd web && rm a && npm test', 'zsh:cd:1: no such file or directory: web', []],
    ['echo x > lib/a && npm test', 'bash: lib/a: Permission denied', []],
    ['rm a; npm test )', "bash: -c: line 1: syntax error near unexpected token `)'", []],
    ["npm test && sed -i 's/x/y/' a.ts", '1 failed', []],
    ['npm run build && rm a && npm test', 'Error: no', []],
    ['set -e; npm run build; rm a; npm test', 'Error: no', []],
    ['test -f a || rm b; npm test', '1 failed', []],
    ['rm a && echo done', '', []],
  ];
  for (const [command, output, expected] of cases) {
    it(`${JSON.stringify(command)}, which printed "${output}"`, async () => {
      const [step] = await stepsOf(rollout().command(command, output, 1));
      assert.deepEqual(changedPaths(step), expected);
    });
  }

  it('is nothing where the line was never started', async () => {
    const [step] = await stepsOf(rollout().tool('exec_command', { cmd: 'rm a; ls' }, 'exec command rejected by user'));
    assert.deepEqual([step.stopped, changedPaths(step)], [true, []]);
  });

  it('includes a patch that git threw away', async () => {
    const builder = rollout().patch('*** Update File: a.ts\n@@\n-x\n+y');
    const steps = await stepsOf(builder.command('git checkout -- a.ts && npm test', '1 failed', 1));
    assert.deepEqual(
      partsDone(steps[1]).flatMap(({ restored }) => restored),
      ['a.ts'],
    );
  });
});
