import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { withBlock, withoutBlock } from '../../../src/agents/shared/setup/agents-block';
import { setUpProjects } from '../../../src/agents/shared/setup/projects';
import { runCli } from '../../harness/cli';
import { scratchFolder } from '../../harness/isolate';
import { git, makeRepository, writeFiles } from './fixtures';

describe('memory: AGENTS.md across projects', () => {
  let folder;
  const read = (name) => fs.readFileSync(path.join(folder, name, 'AGENTS.md'));
  const actions = async (options = {}) =>
    Object.fromEntries(
      (await setUpProjects(folder, options)).map((change) => [path.basename(change.repository), change.action]),
    );
  beforeEach(() => (folder = scratchFolder('projects')));

  it('finds nested repositories and worktrees, has a dry run, and is undone byte for byte', async () => {
    const original = Buffer.from('\xEF\xBB\xBF# Caf\xE9\r\n\r\nNo line end', 'latin1');
    git(makeRepository(path.join(folder, 'shop')), 'worktree', 'add', '--quiet', path.join(folder, 'shop/.trees/fix'));
    writeFiles(folder, {
      'a b/deep/.git/HEAD': '',
      'shop/node_modules/x/.git/HEAD': '',
      'plain/AGENTS.md': 'x',
      'shop/AGENTS.md': original,
    });
    const setup = (...flags) => runCli(['setup', '--projects', folder, ...flags]);

    assert.match((await setup('--dry-run')).stdout, /packedin:begin[^]*3 files would change/);
    assert.deepEqual(read('shop'), original);
    assert.deepEqual(await actions(), { deep: 'created', shop: 'added', fix: 'created' });
    assert.deepEqual(read('shop').subarray(0, original.length), original);
    assert.doesNotMatch(read('shop').toString(), /[^\r]\n|[/\\]/);
    assert.match((await setup()).stdout, /Changed 0 files/);

    assert.equal((await setup('--remove')).status, 0);
    assert.deepEqual(read('shop'), original);
    assert.deepEqual(fs.readdirSync(path.join(folder, 'a b/deep')), ['.git']);
  });

  it('also writes to a CLAUDE.md that does not lead to AGENTS.md, and creates none', async () => {
    const own = {
      'a/CLAUDE.md': 'Mine\n',
      'b/.claude/CLAUDE.md': 'Mine',
      'c/CLAUDE.md': 'See @AGENTS.md.\n',
      'd/AGENTS.md': 'Mine\n',
    };
    writeFiles(folder, { ...own, ...Object.fromEntries([...'abcde'].map((name) => [`${name}/.git/HEAD`, ''])) });
    fs.symlinkSync('AGENTS.md', path.join(folder, 'd/CLAUDE.md'));
    const others = (await setUpProjects(folder)).filter(({ file }) => !file.endsWith('AGENTS.md'));
    assert.deepEqual(
      others.map(({ action, file }) => `${action} ${path.relative(folder, file)}`),
      ['added a/CLAUDE.md', 'added b/.claude/CLAUDE.md'],
    );
    await setUpProjects(folder, { remove: true });
    for (const [name, text] of Object.entries(own))
      assert.equal(fs.readFileSync(path.join(folder, name), 'utf8'), text);
  });

  it('refreshes an old block where it stands, and keeps the mode of the file', async () => {
    const around = (block) => `Before\n\n${block}\nAfter\n`;
    writeFiles(folder, {
      'a/.git/HEAD': '',
      'a/AGENTS.md': around('<!-- packedin:begin -->\nOld\n<!-- packedin:end -->'),
    });
    fs.chmodSync(path.join(folder, 'a/AGENTS.md'), 0o664);
    const { mode } = fs.statSync(path.join(folder, 'a/AGENTS.md'));
    assert.deepEqual(await actions(), { a: 'refreshed' });
    assert.equal(read('a').toString(), around(withBlock(undefined).trimEnd()));
    assert.equal(fs.statSync(path.join(folder, 'a/AGENTS.md')).mode, mode);
  });

  it('skips what it cannot safely change, says why, and goes on', async () => {
    const untouched = {
      'torn/AGENTS.md': '<!-- packedin:begin -->\nMine',
      'wide/AGENTS.md': '#\0 \0',
      'outside.md': 'Mine',
    };
    writeFiles(folder, { ...untouched, 'linked/CLAUDE.md': 'Shared\n' });
    for (const name of ['torn', 'wide', 'linked', 'escaping']) writeFiles(folder, { [`${name}/.git/HEAD`]: '' });
    fs.symlinkSync('CLAUDE.md', path.join(folder, 'linked/AGENTS.md'));
    fs.symlinkSync('../outside.md', path.join(folder, 'escaping/AGENTS.md'));

    assert.deepEqual(await actions(), { escaping: 'skipped', linked: 'added', torn: 'skipped', wide: 'skipped' });
    for (const [name, text] of Object.entries(untouched))
      assert.equal(fs.readFileSync(path.join(folder, name), 'utf8'), text);
    assert.ok(fs.lstatSync(path.join(folder, 'linked/AGENTS.md')).isSymbolicLink());
    const { status, stdout } = await runCli(['setup', '--projects', folder]);
    assert.deepEqual([status, /Mend the markers/.test(stdout)], [1, true]);
    assert.equal((await runCli(['setup', '--projects', path.join(folder, 'missing')])).status, 2);
  });

  it('waits for a clone to be checked out, where nobody asked', async () => {
    git(folder, 'clone', '--quiet', '--no-checkout', makeRepository(), 'clone');
    assert.deepEqual(await actions({ unattended: true }), { clone: 'skipped' });
    git(path.join(folder, 'clone'), 'reset', '--quiet', '--hard');
    assert.deepEqual(await actions({ unattended: true }), { clone: 'created' });
  });

  it('gives back any text exactly, and changes nothing the second time', () => {
    const text = fc.string({ unit: fc.constantFrom('\n', '\r\n', '\r', 'a', ' ', '\xE9', '$&') });
    const property = fc.property(text, (original) => {
      const managed = withBlock(original);
      assert.ok(managed.startsWith(original));
      assert.equal(withBlock(managed), managed);
      assert.equal(withoutBlock(managed), original);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
