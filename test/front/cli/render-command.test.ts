import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { maskSecrets } from '../../../src/support/secrets';
import { cliJson, runCli } from '../../harness/cli';
import { describeWithCorpus, SHARED } from '../../harness/corpus';
import { scratchFolder } from '../../harness/isolate';
import { pageBody, readPagePng } from '../../harness/page-reader';

const TEXT = 'def café():\n\treturn "漢字"\n\nprint(café())\n';

function saved(content, name = 'input.txt') {
  const file = path.join(scratchFolder(), name);
  fs.writeFileSync(file, content);
  return file;
}

const render = (file, ...flags) => cliJson(['render', file, '--out', scratchFolder(), ...flags]);
const plainText = ({ pages }) => pages.map((page) => fs.readFileSync(page.textPath, 'utf8')).join('');

describe('packedin render', () => {
  const forms = {
    'UTF-8': TEXT,
    'UTF-8 with a BOM and CRLF': `\uFEFF${TEXT.replaceAll('\n', '\r\n')}`,
    'lone carriage returns': TEXT.replaceAll('\n', '\r'),
    'UTF-16 with a BOM': iconv.encode(TEXT, 'utf-16le', { addBOM: true }),
    'big-endian UTF-16 without one': iconv.encode(TEXT, 'utf-16be'),
    'UTF-32': iconv.encode(TEXT, 'utf-32le', { addBOM: true }),
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`draws a file saved as ${form}`, async () => {
      const result = await render(saved(content));
      assert.equal(plainText(result), TEXT);
      assert.equal(pageBody(readPagePng(fs.readFileSync(result.pages[0].path))), TEXT);
      assert.deepEqual(result.warnings, []);
    });
  }

  it('says when it guesses the encoding', async () => {
    const result = await render(saved(iconv.encode('“café” at 5 €\n', 'windows-1252')));
    assert.equal(plainText(result), '“café” at 5 €\n');
    assert.match(result.warnings[0], /read as Windows-1252/);
  });

  it('writes text and no pages at the text density', async () => {
    const result = await render(saved(TEXT), '--density', 'text');
    assert.deepEqual(result.pages, []);
    assert.equal(fs.readFileSync(result.textPath, 'utf8'), TEXT);
  });

  it('points out an empty file, and the pages of an earlier run', async () => {
    const { dir } = await render(saved(TEXT));
    const { pages, warnings } = await cliJson(['render', saved(''), '--out', dir]);
    assert.deepEqual(pages, []);
    assert.match(warnings.join('\n'), /is empty[^]*not from this file: 01\.png/);
  });

  it('masks secrets, and writes for the user alone', async () => {
    const result = await render(saved('PORT=80\nDB_PASSWORD=Maple7Harbor\n', '.env'));
    assert.equal(plainText(result), 'PORT=80\nDB_PASSWORD=[secret]\n');
    assert.equal(pageBody(readPagePng(fs.readFileSync(result.pages[0].path))), plainText(result));
    assert.deepEqual(result.warnings, ['1 secret was masked.']);
    for (const name of process.platform === 'win32' ? [] : fs.readdirSync(result.dir))
      assert.equal(fs.statSync(path.join(result.dir, name)).mode & 0o777, 0o600);
    assert.equal(plainText(await render(saved('swordfish\n', 'db_password'))), '[secret]\n');
  });

  it('replaces its own pages, and no file that the user wrote or changed', async () => {
    const { dir } = await render(saved(TEXT));
    assert.equal(plainText(await cliJson(['render', saved('second\n'), '--out', dir])), 'second\n');
    fs.writeFileSync(path.join(dir, '01.txt'), 'mine');
    for (const own of [path.join(dir, '01.txt'), saved('mine', '01.png')]) {
      const before = fs.readdirSync(path.dirname(own));
      const { status, stderr } = await runCli(['render', saved(TEXT), '--out', path.dirname(own)]);
      assert.deepEqual([status, stderr.includes(`would overwrite ${own}`)], [2, true]);
      assert.deepEqual([fs.readFileSync(own, 'utf8'), fs.readdirSync(path.dirname(own))], ['mine', before]);
    }
  });

  it('refuses what it cannot draw, and says why', async () => {
    const own = saved(TEXT, '01.txt');
    const refusals = [
      [[saved(gzipSync(fs.readFileSync(__filename)))], 1, /not a text file/],
      [[path.join(scratchFolder(), 'missing.txt')], 1, /There is no file/],
      [[scratchFolder()], 1, /is a folder/],
      [[own, '--density', 'tiny'], 2, /large, standard, dense, text/],
      [[own, '--out', own], 2, /is a file/],
      [[own, '--out', path.dirname(own)], 2, /would overwrite/],
    ];
    for (const [call, status, message] of refusals) {
      const result = await runCli(['render', '--out', scratchFolder(), ...call]);
      assert.equal(result.status, status, result.stderr);
      assert.match(result.stderr, message);
    }
    assert.equal(fs.readFileSync(own, 'utf8'), TEXT);
  });
});

describeWithCorpus('packedin render, on the text of real sessions', () => {
  it('leaves out nothing but secrets and the middle of long rules', async () => {
    const file = path.join(SHARED, 'bench', 'render-sample.txt');
    const withoutRules = (text) => text.replace(/([^\p{L}\p{N}\s])\1{6,}⋯?/gu, '$1').trimEnd();
    const source = maskSecrets(fs.readFileSync(file, 'utf8').replaceAll('\r\n', '\n')).text;
    assert.ok(withoutRules(plainText(await render(file))) === withoutRules(source));
  });
});
