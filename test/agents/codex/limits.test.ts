import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { abilitiesIn } from '../../../src/agents/codex/app-server/abilities';
import { rememberFolderConfig } from '../../../src/agents/codex/limits/config';
import { rememberImages } from '../../../src/agents/codex/limits/image-support';
import { readThreadLimits } from '../../../src/agents/shared/limits/thread-limits';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';

describe("a thread's limits", () => {
  let homes, cwd;
  beforeEach(() => ([homes, cwd] = [useFreshHomes(), scratchFolder()]));
  const write = (text, name = 'config.toml') => fs.writeFileSync(path.join(homes.codexHome, name), text);
  const limits = (provider = 'openai', model = 'gpt-5.5') =>
    readThreadLimits({
      meta: { agent: 'codex', threadId: 't', path: 'none.jsonl', cwd, client: 'terminal' },
      settings: { cwd, provider, model },
      windowTokens: 258_400,
    });

  it("trusts OpenAI's own address with images, and no other that bears its name", async () => {
    assert.deepEqual(await limits(), {
      takesImages: true,
      takesPages: true,
      toolResultTokens: 10_000,
      compactionTokens: 244_800,
      keepsUserImages: true,
    });
    for (const [url, isOwn] of Object.entries({
      'https://api.openai.com/v1/': true,
      'https://api.openai.com.example/v1': false,
      'http://127.0.0.1:8080/v1': false,
    })) {
      write(`openai_base_url = "${url}"`);
      assert.equal((await limits()).takesImages, isOwn, url);
    }
  });

  it("does not take a broken file for OpenAI's own address", async () => {
    write('openai_base_url = "http://127.0.0.1:1/v1"\nmodel = ');
    assert.equal((await limits()).takesImages, false);
  });

  it('holds what was shown to one address and one model', async () => {
    write('openai_base_url = "http://127.0.0.1:1/v1"');
    await rememberImages({ provider: 'openai', model: 'gpt-5.5' });
    assert.deepEqual([(await limits()).takesPages, (await limits('openai', 'qwen')).takesPages], [true, false]);
    write('openai_base_url = "http://127.0.0.1:2/v1"');
    assert.equal((await limits()).takesPages, false);
  });

  it('is safe under every profile that the thread may be using, and ignores those of other providers', async () => {
    write('model_provider = "ollama"\ntool_output_token_limit = 100', 'other.config.toml');
    write('\uFEFFtool_output_token_limit = 2_000\r\nopenai_base_url = "http://127.0.0.1:1/v1"\r\n', 'a.config.toml');
    const { toolResultTokens, takesImages } = await limits();
    assert.deepEqual([toolResultTokens, takesImages], [2000, false]);
  });

  it("follows a project's file only where it is trusted", async () => {
    fs.mkdirSync(path.join(cwd, '.codex'));
    fs.writeFileSync(path.join(cwd, '.codex/config.toml'), 'model_auto_compact_token_limit = 90000');
    write('model_auto_compact_token_limit = 30000');
    assert.equal((await limits()).compactionTokens, 30_000);
    write(`model_auto_compact_token_limit = 30000\n[projects.'${cwd}']\ntrust_level = "trusted"`);
    assert.equal((await limits()).compactionTokens, 90_000);
  });

  it("goes by Codex's own answer until a file changes, and stores no secret of it", async () => {
    const provider = { base_url: 'https://me:hunter2@gateway.example/v1?key=hunter2', http_headers: { a: 'hunter2' } };
    const answer = { model_auto_compact_token_limit: 50_000, openai_base_url: null, model_providers: { provider } };
    await rememberFolderConfig(cwd, async () => answer);
    assert.equal((await limits()).compactionTokens, 50_000);
    const folder = path.join(homes.store, 'cache/codex-settings');
    assert.doesNotMatch(fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]), 'utf8'), /hunter2/);
    write('model_auto_compact_token_limit = 40000');
    assert.equal((await limits()).compactionTokens, 40_000);
  });

  it('knows Azure by its address too', async () => {
    write('[model_providers.work]\nname = "Work"\nbase_url = "https://acme.openai.azure.com/openai/v1"');
    assert.deepEqual([(await limits('work')).keepsUserImages, (await limits('ollama')).keepsUserImages], [true, false]);
  });

  it("matches a model's name as Codex does", () => {
    const entry = (slug, limit) => ({ slug, truncation_policy: { mode: 'tokens', limit } });
    const catalogue = [entry('gpt-5.4', 1), entry('gpt-5.4-mini', 2)];
    const known = { 'gpt-5.4x': 1, 'gpt-5.4-mini-eu': 2, 'my-gw/gpt-5.4': 1 };
    const unknown = { 'a/b/gpt-5.4': 2500, 'a.b/gpt-5.4': 2500, 'GPT-5.4': 2500 };
    for (const [model, limit] of Object.entries({ ...known, ...unknown }))
      assert.equal(abilitiesIn(catalogue, model).toolOutputTokens, limit, model);
  });
});
