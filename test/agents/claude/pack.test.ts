import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import sharp from 'sharp';
import { profileOf } from '../../../src/agents/claude/models';
import { CODEX_PROFILE } from '../../../src/agents/codex/models';
import { readPackImages } from '../../../src/core/pack/store';
import { renderPages } from '../../../src/core/pages/render';
import { describeBudget } from '../../../src/features/gallery/budget';
import { packSession } from '../../../src/features/pack/pack-session';
import { countTokens } from '../../../src/support/tokens';
import { startClaude } from '../../harness/claude';
import { claudeLog } from '../../harness/claude-log-builder';
import { useFreshHomes } from '../../harness/isolate';
import { call } from '../../harness/messages-stand-in';
import { pageBody, readPagePng } from '../../harness/page-reader';

const SIZES = { 'claude-opus-5-6': [1932, 1932, 4761], 'claude-opus-4-6': [1568, 784, 1568] };

const code = (name, count) =>
  Array.from({ length: count }, (_, line) => `export const ${name}${line} = ledger.balance(${line * 7});\n`).join('');
const working = (model?) => claudeLog({ model }).user('Mend the cart.').readFile('cart.js', code('cart', 900));

async function packed(log, options = {}) {
  const pack = await packSession({ sessionPath: log.write(), ...options });
  const briefing = fs.readFileSync(pack.handoffPath, 'utf8');
  const drawn = pack.pages.map(({ textPath }) => fs.readFileSync(textPath, 'utf8')).join('');
  return { ...pack, briefing, text: briefing + drawn };
}

describe("a pack of Claude Code's session", () => {
  beforeEach(useFreshHomes);

  it('knows a model by its version, and takes no risk with one that has none', () => {
    const widths = {
      'claude-opus-4-7': 1932,
      'claude-sonnet-5[1m]': 1932,
      'us.anthropic.claude-opus-4-10-v1:0': 1932,
      'claude-sonnet-4-20250514': 1568,
      'claude-3-7-sonnet-20250219': 1568,
      'claude-haiku-4-5@20251001': 1568,
      'my-gateway-model': 1568,
    };
    for (const [model, width] of Object.entries(widths)) assert.equal(profileOf(model).pageFormat.width, width, model);
  });

  for (const [model, size] of Object.entries(SIZES)) {
    it(`has the pages and prices of ${model}, within its budget`, async () => {
      const { manifest, pages, briefing } = await packed(working(model), { budget: 8000 });
      const [{ width, height, tokens }] = manifest.pages;
      assert.deepEqual([manifest.agent, width, height, tokens], ['claude', ...size]);
      assert.equal(manifest.tokens.text, Math.ceil(countTokens(briefing) * profileOf(model).textPrice));
      assert.ok(manifest.tokens.total <= 8000);
      for (const page of pages)
        assert.equal(pageBody(readPagePng(fs.readFileSync(page.path))), fs.readFileSync(page.textPath, 'utf8'));
    });

    it(`cannot draw a page for ${model} that is too heavy, even if nothing compresses`, () => {
      const { width, height, mostBytes } = profileOf(model).pageFormat;
      assert.ok((1 + Math.ceil(width / 8)) * height * 1.01 < mostBytes);
    });
  }

  it('budgets by the usual window, and neither stores nor shows it as the window', async () => {
    const { id, manifest } = await packed(working());
    assert.deepEqual([manifest.budget, manifest.context.window], [40_000, null]);
    const { sizes } = await describeBudget({ packId: id, setting: 'balanced' });
    assert.deepEqual([...new Set(sizes.map(({ percentLeft }) => percentLeft))], [null]);
  });

  it("can be drawn for another agent's model", async () => {
    const { manifest } = await packed(working(), { drawnFor: CODEX_PROFILE });
    assert.deepEqual([manifest.agent, manifest.drawnFor, manifest.pages[0].width], ['claude', 'codex', 2048]);
  });

  it("shrinks a user's image until it would not be made a JPEG", async () => {
    const noise = sharp(randomBytes(600 * 600 * 3), { raw: { width: 600, height: 600, channels: 3 } });
    const source = { type: 'base64', media_type: 'image/png', data: (await noise.png().toBuffer()).toString('base64') };
    const log = claudeLog().user([
      { type: 'text', text: 'Make it look like this.' },
      { type: 'image', source },
    ]);
    const [image] = await readPackImages(await packed(log));
    assert.ok(image.length < 512_000 && image.readUInt32BE(16) > 300);
  });

  it("restores the user's earlier messages, which Claude Code drops, and not the summary, which it has", async () => {
    const log = claudeLog().user('The cart lives in the old shop.').answer('Noted.').user('Now mend the total.');
    const summary = `${'We looked at the cart. '.repeat(9)}The summary ends here.`;
    const { briefing, text } = await packed(log.compact(summary), { reader: 'same-thread', density: 'text' });
    assert.match(briefing, /USER'S WORDS\]\n[^#]*The cart lives in the old shop/);
    assert.doesNotMatch(text, /The summary ends here/);
    for (const request of ['in the old shop', 'mend the total']) assert.equal(text.split(request).length, 2, request);
  });

  it('holds the lines that a late search points at, and leaves an old report in the archive', async () => {
    const log = claudeLog().user('Mend the cart.').readFile('tax.js', code('tax', 400));
    log.tool('Agent', { description: 'Survey', subagent_type: 'Explore' }, 'An early survey of the shop.');
    for (let step = 0; step < 60; step++) log.readFile(`part${step}.js`, `export const part = ${step};\n`);
    log.answer('Read.').user('Rename tax200.');
    log.tool(
      'Grep',
      { pattern: 'tax200' },
      ['tax.js:201:export const tax200 = ledger.balance(1400);', 'other.js:3:tax200'].join('\n'),
    );
    const { text } = await packed(log);
    assert.match(text, /tax200 = .*\nexport const tax201 /);
    assert.doesNotMatch(text, /tax20 =|An early survey/);
  });
});

describe('a page in the real Claude Code', () => {
  for (const [version, model] of [
    ['new', 'claude-opus-5-6'],
    ['new', 'claude-sonnet-4-5'],
    ['old', 'claude-opus-4-7'],
  ]) {
    it(`reaches ${model} from the ${version} version byte for byte`, async () => {
      const claude = await startClaude({ version, settings: { permissions: { allow: ['mcp__pages__page'] } } });
      try {
        const text = randomBytes(45_000).toString('base64');
        const [{ png }] = renderPages([{ text }], {
          density: 'dense',
          format: profileOf(model).pageFormat,
          proof: false,
        });
        const file = path.join(claude.project, 'page.png');
        fs.writeFileSync(file, png);
        const pages = { command: process.execPath, args: [path.join(__dirname, 'page-server.mjs'), file] };
        const session = claude.startSession([
          '--model',
          model,
          '--mcp-config',
          JSON.stringify({ mcpServers: { pages } }),
        ]);
        // The older version starts a turn while a server is still connecting.
        await session.turn('Look at the page.', [
          call('WaitForMcpServers'),
          call('mcp__pages__page'),
          { text: 'Seen.' },
        ]);
        const { images, toolOutputs } = claude.standIn.requests.findLast(({ kind }) => kind === 'turn');
        assert.deepEqual(
          images.map((image) => image.equals(png)),
          [true],
          toolOutputs.join(),
        );
      } finally {
        await claude.stop();
      }
    });
  }
});
