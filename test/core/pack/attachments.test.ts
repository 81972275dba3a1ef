import assert from 'node:assert/strict';
import fs from 'node:fs';
import sharp from 'sharp';
import { parcelItems } from '../../../src/agents/codex/app-server/injected-items';
import { buildParcel } from '../../../src/features/handoff/parcel';
import { packSession } from '../../../src/features/pack/pack-session';
import { rollout } from '../../harness/rollout-builder';

async function attach(writer, text, width) {
  const jpeg = await sharp({ create: { width, height: 320, channels: 3, background: 'teal' } })
    .jpeg()
    .toBuffer();
  const image = { type: 'input_image', image_url: `data:image/jpeg;base64,${jpeg.toString('base64')}` };
  return writer.item({ type: 'message', role: 'user', content: [{ type: 'input_text', text }, image] });
}

describe('images that the user attached', () => {
  let sessionPath;
  before(async () => {
    const first = (await attach(rollout(), 'Fix this logo.', 100)).answer('Fixed.');
    sessionPath = (await attach(first, 'Now match this screen.', 640)).answer('Halfway.').user('continue').write();
  });

  it('are carried for the request that is still live, and named for the others', async () => {
    const pack = await packSession({ sessionPath });
    assert.equal(pack.imagePaths.length, 1);
    assert.equal((await sharp(pack.imagePaths[0]).metadata()).width, 640);
    assert.equal(pack.manifest.tokens.pages, 240);
    assert.match(fs.readFileSync(pack.handoffPath, 'utf8'), /1 image, attached at a\d+\.\nRecall .*: a2\./);
    const items = parcelItems(await buildParcel(pack, 'tool-output'));
    assert.ok(JSON.stringify(items).includes(fs.readFileSync(pack.imagePaths[0], 'base64')));
  });

  it('are left to recall where the budget is small, or the model reads only text', async () => {
    for (const options of [{ budget: 1100 }, { density: 'text' }])
      assert.deepEqual((await packSession({ sessionPath, ...options })).imagePaths, []);
  });
});
