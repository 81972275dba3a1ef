import assert from 'node:assert/strict';
import { rebuildFiles } from '../../../src/core/files/rebuild';
import { deriveSteps } from '../../../src/core/history/steps';
import { claudeLog } from '../../harness/claude-log-builder';

const CART =
  'export function total(items) {\n  let sum = 0;\n  for (const item of items) sum += item.price;\n  return sum;\n}\n';

async function filesAfter(log) {
  const { events, meta } = await log.read();
  const { files } = rebuildFiles(events, deriveSteps(events, meta.cwd), { files: new Map() });
  const textOf = ({ fragments }) =>
    fragments.map(({ lines }) => lines.map(({ text }) => `${text}\n`).join('')).join('…\n');
  return Object.fromEntries(files.map((file) => [file.paths.join(), file.doubt ? 'uncertain' : textOf(file)]));
}

describe("files in Claude Code's log", () => {
  const afterReading = () => claudeLog().user('Count quantities.').readFile('cart.js', CART);

  for (const [what, before, after, everywhere] of [
    ['inside a line', 'item.price', 'item.price * item.count'],
    ['from the middle of one line to the middle of another', '0;\n  for', '0n;\n  // Whole cents.\n  for'],
    ['that takes a line away', '  let sum = 0;\n', ''],
    ['of every place', 'sum', 'cents', true],
  ]) {
    it(`follows an edit ${what}`, async () => {
      const files = await filesAfter(afterReading().edit('cart.js', before, after, everywhere));
      assert.deepEqual(files, { 'cart.js': CART.replaceAll(before, after) });
    });
  }

  it('takes nothing from an edit that failed, or from lines that only the record holds', async () => {
    const input = {
      file_path: '/work/shop/keys.js',
      old_string: 'const retries = 1;',
      new_string: 'const retries = 2;',
    };
    const toolUseResult = { originalFile: 'hidden\n', structuredPatch: [{ lines: [' hidden'] }] };
    const log = afterReading()
      .tool('Edit', { file_path: '/work/shop/cart.js', old_string: 'sum', new_string: 'x' }, 'Found 3 matches', {
        isError: true,
      })
      .tool('Edit', input, 'Updated', { toolUseResult });
    assert.deepEqual(await filesAfter(log), { 'cart.js': CART, 'keys.js': 'const retries = 2;\n' });
  });

  it('reads the older form with arrows and a reminder as it does the newer', async () => {
    const shown = `${CART.split('\n')
      .map((line, index) => `     ${index + 1}→${line}`)
      .join('\n')}\n\n<system-reminder>\nTake care.\n</system-reminder>\n`;
    const log = claudeLog().user('Look.').tool('Read', { file_path: '/work/shop/cart.js' }, shown);
    assert.deepEqual(await filesAfter(log), { 'cart.js': CART });
  });

  it('keeps the rest of a file after a read that ends on a blank line', async () => {
    const text = `import { round } from './money';\n\n${CART}`;
    const toolUseResult = { type: 'text', file: { startLine: 1, numLines: 2, totalLines: 8 } };
    const input = { file_path: '/work/shop/cart.js', limit: 2 };
    for (const details of [{ toolUseResult }, {}]) {
      const log = claudeLog().user('Look.').readFile('cart.js', text);
      log.tool('Read', input, "1\timport { round } from './money';\n2\t", details);
      assert.deepEqual(await filesAfter(log), { 'cart.js': text });
    }
  });

  it('doubts a file after a subagent that can edit, even one that was stopped', async () => {
    const after = (subagent_type, ...result) =>
      filesAfter(afterReading().tool('Agent', { description: 'Go on', subagent_type }, ...result));
    assert.deepEqual(await after('Explore', 'Found it.'), { 'cart.js': CART });
    assert.deepEqual(await after('general-purpose', 'Done.'), { 'cart.js': 'uncertain' });
    const stopped = await after('general-purpose', "The user doesn't want to proceed.", { isError: true });
    assert.deepEqual(stopped, { 'cart.js': 'uncertain' });
  });

  it('knows a file that was written, or that the user mentioned', async () => {
    const log = claudeLog()
      .user('See @cart.js')
      .attach({ type: 'file', filename: '/work/shop/cart.js', content: { file: { content: CART, startLine: 1 } } })
      .tool('Write', { file_path: '/work/shop/copy.js', content: CART }, 'Created');
    assert.deepEqual(await filesAfter(log), { 'cart.js': CART, 'copy.js': CART });
  });

  it('masks what a file or a column names as a secret, and keeps the numbers of the other lines', async () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${'TWFkZSB1cCBmb3IgYSB0ZXN0IGFuZCBubyBrZXkgYXQgYWxsIG9mIGFueW9uZXM0\n'.repeat(4)}-----END PRIVATE KEY-----`;
    const { events } = await claudeLog()
      .user('Look.')
      .readFile('db_password', 'otter-Marzipan-91\n')
      .readFile('users.csv', 'name,password\nada,heron-Quince-47\n')
      .readFile('notes.txt', `first\n${key}\nlast\n`)
      .read();
    const text = events.map((event) => event.text).join('\n');
    assert.doesNotMatch(text, /Marzipan|Quince|TWFkZSB1/);
    assert.match(text, /^1\tfirst\n[^]*^8\tlast$/m);
  });

  it("masks what is written to a file with a secret's name", async () => {
    const { events } = await claudeLog()
      .user('Set it.')
      .tool('Write', { file_path: 'secrets/db_password', content: 'marzipanotte\n' }, 'File created')
      .edit('secrets/api_token', 'heronquince', 'walrusdamson')
      .read();
    const [written, edited] = events.filter(({ kind }) => kind === 'call').map(({ text }) => text);
    assert.equal(written, 'Write secrets/db_password\n+[secret]');
    assert.match(edited, /^Edit secrets\/api_token\n.\[secret\]$/);
    assert.doesNotMatch(JSON.stringify(events), /marzipan|quince|damson/);
  });
});
