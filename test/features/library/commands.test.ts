import assert from 'node:assert/strict';
import fs from 'node:fs';
import { countTokens } from '../../../src/support/tokens';
import { startServer } from '../../harness/agent';
import { CLI, cliJson, runCli } from '../../harness/cli';
import { startCodex } from '../../harness/codex';
import { connectAndTrust } from '../../harness/connect';
import { eventually } from '../../harness/eventually';
import { useFreshHomes } from '../../harness/isolate';
import { GUIDE, MOD, project, serve, startSite } from './project';

describe('packedin library', () => {
  const env = { CODEX_THREAD_ID: '' };
  let site;
  before(async () => {
    useFreshHomes();
    site = await startSite();
  });
  after(() => site.close());

  it('adds, updates and searches, and fetches only in add and update', async () => {
    const library = project({ '.git/HEAD': '', 'docs/guide.md': GUIDE });
    const options = { cwd: library.at('docs'), env };
    site.routes['/otters'] = serve('<p>An otter floats.');
    const added = await cliJson(['library', 'add', 'guides', '*.md', site.url('/otters')], options);
    assert.deepEqual(
      added.sources.map(({ source }) => source),
      ['docs/guide.md', site.url('/otters')],
    );
    library.write(`${MOD}/inbox/new.txt`, 'The walrus sleeps.');
    const [{ mod, source, text }] = await cliJson(['library', 'search', 'walrus'], options);
    assert.deepEqual([mod, source, text], ['guides', `${MOD}/inbox/new.txt`, 'The walrus sleeps.']);
    const { stdout } = await runCli(['library', 'search', 'dialog', 'focus'], options);
    assert.match(
      stdout,
      /^Passages quoted .*\n\n\[guides\] docs\/guide.md · Accessibility > Keyboard focus\n> A dialog/,
    );
    await cliJson(['library', 'update', '--offline'], options);
    assert.equal(site.requests.length, 1);
    const updated = await runCli(['library', 'update', 'guides'], options);
    assert.deepEqual(
      [updated.stdout, site.requests.length],
      ['guides: 3 sources, 5 passages (0 read, 0 removed)\n', 2],
    );
  });

  it('tells a wrong call from a failure, and makes nothing for either', async () => {
    const library = project();
    const calls = [
      [['add', '../up', 'a.md'], 2, /cannot be the name of a topic/],
      [['search', 'a', '--budget', 'lots'], 2, /whole number/],
      [['search', ' '], 2, /query is empty/],
      [['add', 'guides', 'gone.md'], 1, /gone.md does not exist/],
      [['update', 'guides'], 1, /no topic "guides"/],
    ];
    for (const [args, status, message] of calls) {
      const result = await runCli(['library', ...args], { cwd: library.root, env });
      assert.equal(result.status, status, result.stderr);
      assert.match(result.stderr, message);
    }
    assert.deepEqual(
      [await cliJson(['library', 'search', 'a'], { cwd: library.root }), fs.readdirSync(library.root)],
      [[], []],
    );
  });

  it('loses nothing when several processes add at once', async () => {
    const names = ['walrus', 'pelican', 'badger'];
    const library = project(Object.fromEntries(names.map((name) => [`${name}.md`, `The ${name} sleeps.`])));
    await Promise.all(
      names.map((name) => cliJson(['library', 'add', 'guides', `${name}.md`], { cwd: library.root, env })),
    );
    for (const name of names) assert.deepEqual(await library.sourcesOf(name), [`${name}.md`]);
  });

  it('is one MCP tool of at most 180 tokens', async () => {
    const server = await startServer(project().root);
    try {
      const { name, description, inputSchema } = (await server.client.listTools()).tools.find(
        (tool) => tool.name === 'library',
      );
      const tokens = countTokens(JSON.stringify({ name, description, inputSchema }));
      assert.ok(tokens <= 180, `${tokens} tokens`);
    } finally {
      await server.close();
    }
  });

  it("lets the real Codex learn and search, and takes neither its tool call nor its shell for the user's consent", async () => {
    const library = project({ 'guide.md': GUIDE });
    const diary = project({ 'diary.md': 'The walrus keeps a diary.' }).at('diary.md');
    const codex = await startCodex({ project: library.root });
    try {
      await connectAndTrust(codex);
      const thread = await codex.startThread({ model: 'gpt-5.5', sandbox: 'danger-full-access' });
      const call = (input) => ({ tool: { name: 'library', namespace: 'mcp__packedin', arguments: input } });
      // Codex does not hold a turn back for a server that is still starting.
      await eventually(async () => {
        await thread.turn('Which mods are there?', [call({})]);
        assert.match(codex.standIn.requests.at(-1).toolOutputs.at(-1), /This project has no topics/);
      });
      await thread.turn('Learn accessibility.', [
        call({ mod: 'accessibility', add: ['guide.md', diary, site.url('/secret')] }),
        { command: `"${process.execPath}" "${CLI}" library add accessibility "${diary}"` },
        call({ query: 'contrast ratio' }),
        call({ query: 'walrus diary', mod: '', add: [] }),
      ]);
      const [added, shell, found, refused] = codex.standIn.requests.at(-1).toolOutputs.slice(-4);
      assert.match(added, /accessibility: 1 source.*needs your consent.*Only the user can give consent/s);
      assert.match(shell, /An agent ran this command/);
      assert.match(found, /Passages quoted.*> Body text needs a contrast ratio/s);
      assert.match(refused, /Nothing in the library answers that/);
      assert.ok(site.requests.every(({ url }) => url !== '/secret'));
    } finally {
      await codex.stop();
    }
  });
});
