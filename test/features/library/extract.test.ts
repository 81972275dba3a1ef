import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { extract } from '../../../src/features/library/extract/extract';
import { GUIDE, MOD, problemsOf, project } from './project';
import { printPdf, writeDocx } from './real-tools';

async function passagesOf(extension, content) {
  const extraction = await extract({ extension, bytes: Buffer.from(content) });
  assert.equal(extraction.failure, undefined);
  return extraction.passages.map(({ headings, line, text }) => [headings.join(' > '), line, text]);
}

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('library: extraction', () => {
  it('reads every encoding and line end alike', async () => {
    const text = '# Café\n\nThe “crème” costs 5 €.\n';
    const encodings = [
      ['utf8'],
      ['utf8', true],
      ['utf16le', true],
      ['utf16be', true],
      ['utf16le'],
      ['utf16be'],
      ['win1252'],
    ];
    for (const [encoding, addBOM = false] of encodings) {
      for (const lineEnd of ['\n', '\r\n', '\r']) {
        const bytes = iconv.encode(text.replaceAll('\n', lineEnd), encoding, { addBOM });
        assert.deepEqual(await passagesOf('md', bytes), [['Café', 3, 'The “crème” costs 5 €.']], encoding);
      }
    }
  });

  const legacyFiles = {
    'windows-1251': ['Выдра', 'Выдра плавает в реке и ловит рыбу.'],
    shift_jis: ['カワウソ', 'カワウソは川で泳ぎ、魚を捕まえます。'],
    gbk: ['水獭', '水獭在河里游泳，并且捕鱼为食。'],
    'windows-1252': ['Prices', 'Widget £5, bolt £12.'],
  };
  for (const [encoding, [heading, text]] of Object.entries(legacyFiles)) {
    it(`reads a file in ${encoding}`, async () => {
      assert.deepEqual(await passagesOf('md', iconv.encode(`# ${heading}\n\n${text}\n`, encoding)), [
        [heading, 3, text],
      ]);
    });
  }

  it('reads a web page in the code page that it names, unless it is really UTF-8', async () => {
    const text = 'Wydra pływa w rzece i łowi ryby, często nocą.';
    for (const encoding of ['iso-8859-2', 'utf8']) {
      const [passage] = await passagesOf('html', iconv.encode(`<meta charset="iso-8859-2"><p>${text}`, encoding));
      assert.equal(passage[2], text);
    }
  });

  it('takes a page at its word where its letters would suggest another code page', async () => {
    const pages = {
      'windows-1251': 'Да',
      shift_jis: '川',
      'euc-kr': '수달',
      latin2: 'Łódź',
      macintosh: 'café',
      gb2312: '水獭在河里',
    };
    for (const [charset, text] of Object.entries(pages)) {
      const head = `<!-- <meta charset="koi8-r"> --><meta http-equiv="Content-Type" content="text/html; charset=${charset}">`;
      const [passage] = await passagesOf('html', iconv.encode(`${head}<p>${text}`, charset));
      assert.equal(passage[2], text, charset);
    }
  });

  it('splits at headings, and not at what looks like one in code or front matter', async () => {
    const text = '---\ntitle: Notes\n---\nTop\n===\n\n```sh\n# a comment\n```\n\n## [Next](x.md) `step`\n\nGo on.\n';
    assert.deepEqual(await passagesOf('md', text), [
      ['', 2, 'title: Notes'],
      ['Top', 7, '```sh\n# a comment\n```'],
      ['Top > Next step', 13, 'Go on.'],
    ]);
  });

  it('keeps long code blocks and tables whole', async () => {
    const code = `\`\`\`js\n${repeat(200, (index) => `call(${index});\n`).join('\n')}\`\`\``;
    const table = `| a | b |\n|---|---|\n${repeat(200, (index) => `| row ${index} | value |`).join('\n')}`;
    const texts = (await passagesOf('md', `# T\n\n${'Words go here. '.repeat(300)}\n\n${code}\n\n${table}\n`)).map(
      (p) => p[2],
    );
    assert.ok(texts.includes(code) && texts.includes(table));
    assert.ok(texts.filter((text) => text.startsWith('Words')).length > 2);
  });

  it('loses no word, and cites the line where each passage starts', async () => {
    const kinds = [
      (words) => `## ${words[0]}`,
      (words) => words.join(' '),
      (words) => words.join('.\n'),
      (words) => words.map((word) => `- ${word}`).join('\n'),
      (words) => words.map((word) => `1. ${word}\n\n\tmore`).join('\n\n'),
      (words) => `\`\`\`\n${words.join('\n\n')}\n\`\`\``,
      (words) => `[same]: /address\n\n> ${words.join(' ')}`,
    ];
    const blocks = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.integer({ min: 1, max: 400 })), { maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(blocks, async (shapes) => {
        const parts = shapes.map(([kind, count], block) => kind(repeat(count, (index) => `w${block}x${index}`)));
        const text = [...parts.map((part) => `${part}\n\nText.`), 'The end.'].join('\n\n');
        const passages = await passagesOf('md', text);
        const kept = new Set(passages.join(' ').match(/w\d+x\d+/g));
        assert.deepEqual(kept, new Set(text.match(/w\d+x\d+/g)));
        const lines = text.split('\n');
        for (const [, line, passage] of passages) assert.ok(lines[line - 1].includes(passage.split('\n')[0]));
      }),
      { numRuns: 40 },
    );
  });

  it('names source code by its definitions', async () => {
    const python =
      'import os\n\n# Adds tax.\ndef gross(net):\n    rate = 0.2\n\n    return net * rate\n\nclass Cart:\n    pass\n';
    assert.deepEqual(await passagesOf('py', python), [
      ['', 1, '```py\nimport os\n```'],
      ['gross', 3, '```py\n# Adds tax.\ndef gross(net):\n    rate = 0.2\n\n    return net * rate\n```'],
      ['Cart', 9, '```py\nclass Cart:\n    pass\n```'],
    ]);
  });

  it('names JSON and YAML by their keys', async () => {
    const paths = Object.fromEntries(
      repeat(30, (index) => [`/item${index}`, { summary: `Fetches item ${index} by its id` }]),
    );
    const yaml = `paths:\n${repeat(30, (index) => `  /item${index}:\n    summary: Fetches item ${index} by its id\n`).join('')}`;
    const find = async (extension, text) => (await passagesOf(extension, text)).find((p) => p[2].includes('item 7 '));
    assert.deepEqual((await find('yaml', yaml)).slice(0, 2), ['paths > /item7', 16]);
    assert.deepEqual((await find('json', JSON.stringify({ paths }, null, '\t'))).slice(0, 2), ['paths > /item7', 24]);
    assert.equal((await find('json', JSON.stringify({ paths })))[0], 'paths > /item7');
  });

  it('quotes the numbers and repeated keys of one-line JSON as they are written, and cites its one line', async () => {
    const json = `{"id":1234567890123456789,"1.10":1.10,"id":1e3,"notes":"${'word '.repeat(250)}"}`;
    const passages = await passagesOf('json', json);
    const quoted = passages.map(([, , text]) => text.replace(/```(?:json)?/g, '')).join('');
    assert.equal(quoted.replace(/\s/g, ''), json.replace(/\s/g, ''));
    assert.deepEqual(new Set(passages.map(([, line]) => line)), new Set([1]));
  });

  it('says which encoding it assumed, where that was a guess', async () => {
    const warningOn = async (bytes, encoding?) => (await extract({ extension: 'md', bytes, encoding })).warning;
    const text = 'Le café est très bon à côté de la forêt.';
    const broken = Buffer.concat([Buffer.from(text), Buffer.from([0xc3]), Buffer.from(text)]);
    assert.match(await warningOn(broken), /not valid UTF-8, so it was read as \S+, which is a guess/);
    assert.match(await warningOn(iconv.encode(text, 'win1252')), /read as Windows-1252/i);
    assert.equal(await warningOn(iconv.encode(text, 'win1252'), 'iso-8859-1'), undefined);
    for (const encoding of ['utf8', 'utf16']) assert.equal(await warningOn(iconv.encode(text, encoding)), undefined);
  });

  it('reads the Japanese, Chinese and Korean of a PDF whose fonts are not embedded', async () => {
    const lines = [
      ['返金は三十日以内', 'UniJIS-UCS2-H', 'Japan1'],
      ['退款期限为三十天', 'UniGB-UCS2-H', 'GB1'],
      ['환불기간', 'UniKS-UCS2-H', 'Korea1'],
    ];
    const fonts = lines.map(
      ([, encoding, ordering], index) => `/F${index} << /Type /Font /Subtype /Type0 /BaseFont /A /Encoding /${encoding}
        /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /A
          /CIDSystemInfo << /Registry (Adobe) /Ordering (${ordering}) /Supplement 2 >>
          /FontDescriptor << /Type /FontDescriptor /FontName /A /Flags 6 >> >>] >>`,
    );
    const drawn = lines.map(
      ([text], index) =>
        `BT /F${index} 12 Tf 9 ${200 - index * 50} Td <${iconv.encode(text, 'utf16be').toString('hex')}> Tj ET`,
    );
    const content = drawn.join('\n');
    const library = project({
      'terms.pdf': `%PDF-1.4
        1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj 2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
        3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 300 300] /Contents 4 0 R
          /Resources << /Font << ${fonts.join(' ')} >> >> >> endobj
        4 0 obj << /Length ${content.length} >> stream\n${content}\nendstream endobj\ntrailer << /Root 1 0 R >>\n%%EOF`,
    });
    assert.deepEqual((await library.add(['terms.pdf'])).problems, []);
    assert.deepEqual(
      (await library.search('返金'))[0].text.split(/\n+/),
      lines.map(([text]) => text),
    );
  });

  it('spells out the letters that JSON escapes, and no other escape', async () => {
    const [[, , text]] = await passagesOf('json', '[\n"caf\\u00e9 \\u8a2d\\u5b9a",\n"\\\\u00e9 \\u0022"\n]');
    assert.equal(text, '```json\n[\n"café 設定",\n"\\\\u00e9 \\u0022"\n]\n```');
  });

  it('says nothing twice in a summary', async () => {
    const markdown = '# Name\n\nIt is a block-sorting compressor.\n\n# Use\n\nIt is a block sorting compressor.\n';
    const { summary } = await extract({ extension: 'md', bytes: Buffer.from(markdown) });
    assert.equal(summary, '- It is a block-sorting compressor.');
  });

  it('repeats the header over each part of a CSV, whatever its delimiter', async () => {
    for (const delimiter of [',', ';', '\t']) {
      const rows = [['Price list'], ['part', 'note'], ...repeat(200, (index) => [`P${index}`, '"3,5 | two\nlines"'])];
      const passages = await passagesOf('csv', rows.map((row) => row.join(delimiter)).join('\n'));
      const [, line, text] = passages.find((passage) => passage[2].includes('| P120 |'));
      assert.match(text, /^\| part \| note \|\n\| --- \| --- \|\n\| P\d+ \| 3,5 \\\| two lines \|/);
      assert.equal(line, 3 + 2 * Number(/P(\d+)/.exec(text)[1]));
    }
  });

  it("takes a web page's content and leaves its furniture", async () => {
    const html = `<!doctype html><html><head><title>Limits</title><style>p{}</style><script>track()</script></head>
      <body><header>Shop</header><nav>Home</nav><div class="cookie-banner">Cookies?</div>
      <h2>Rates<a class="headerlink" href="#r">¶</a></h2><p>Set <a href="/x">max_age</a> &amp; wait.
      <pre><code class="language-js">if (a &lt; b) {<br>  go();<br>}</code></pre>
      <table><tr><td>Plan<td>Calls<tr><td>Free<td><p>60</table><footer>Imprint</footer>`;
    const table = '| Plan | Calls |\n| --- | --- |\n| Free | 60 |';
    assert.deepEqual(await passagesOf('html', html), [
      ['Limits > Rates', 5, `Set max_age & wait.\n\n\`\`\`js\nif (a < b) {\n  go();\n}\n\`\`\`\n\n${table}`],
    ]);
    assert.deepEqual(await passagesOf('html', '<div>Menu</div><main><h1>A</h1>Body</main>'), [['A', 3, 'Body']]);
  });

  it("summarises with the document's own sentences, and masks secrets", async () => {
    const key = `ghp_${'a1'.repeat(18)}`;
    const extraction = await extract({ extension: 'md', bytes: Buffer.from(`${GUIDE}\n\`\`\`\n${key}\n\`\`\`\n`) });
    assert.ok(extraction.topics.includes('contrast') && extraction.topics.includes('focus'));
    const sentences = extraction.summary.split('\n').map((line) => line.slice(2));
    assert.equal(sentences.length, 3);
    for (const sentence of sentences) assert.ok(GUIDE.includes(sentence));
    assert.match(extraction.notes, /\*\*Colour contrast\*\*: Body text needs/);
    assert.ok(!JSON.stringify(extraction).includes(key));
  });
});

describe('library: PDF, DOCX and bad files', () => {
  const library = project({ [`${MOD}/inbox/guide.md`]: GUIDE });
  const inbox = (name) => `${MOD}/inbox/${name}`;
  let report;

  before(async () => {
    const page = (heading, text) =>
      `<h2 style="break-before: page">${heading}</h2><p>${`${text} `.repeat(12)}</p><pre>open {\n  slowly\n}</pre>`;
    const pages = page('Valves', 'Close the inlet valve first.') + page('Gaskets', 'Tighten a gasket to 12 newtons.');
    await printPdf(
      `<h1>Pump manual</h1><p>Read the main-<br>tenance notes before any maintenance, on a non-<br>slip floor.</p>${pages}`,
      library.at(inbox('pump.pdf')),
    );
    writeDocx(
      '# Leave\n\n## Sabbatical\n\n| Years | Weeks |\n|---|---|\n| 5 | 8 |\n\n```\nask\n  hr\n```',
      library.at(inbox('leave.docx')),
    );
    const bytesOf = (name) => fs.readFileSync(library.at(inbox(name)));
    const encryption = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}> >> /ID [<01> <01>]`;
    const blankPdf = (trailer) => `%PDF-1.4
      1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj 2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
      3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] >> endobj\ntrailer << /Root 1 0 R ${trailer} >>\n%%EOF`;
    const bad = {
      'scan.pdf': blankPdf(''),
      'locked.pdf': blankPdf(encryption),
      'cut.pdf': bytesOf('pump.pdf').subarray(0, 300),
      'cut.docx': bytesOf('leave.docx').subarray(0, 2000),
      'locked.docx': Buffer.from('d0cf11e0a1b11ae1', 'hex'),
      'bomb.docx': zipSync({ 'word/document.xml': new Uint8Array(110 * 1024 * 1024) }, { level: 1 }),
      'papers.zip': zipSync({ 'a.txt': strToU8('text') }),
      'empty.md': '',
      'huge.txt': '',
    };
    for (const [name, content] of Object.entries(bad)) library.write(inbox(name), content);
    fs.truncateSync(library.at(inbox('huge.txt')), 51 * 1024 * 1024);
    report = await library.update();
  });

  it("cites a PDF's heading and page, without its running header and footer", async () => {
    const [passage] = await library.search('gasket newtons');
    assert.deepEqual([passage.source, passage.heading, passage.page], [inbox('pump.pdf'), 'Pump manual > Gaskets', 3]);
    assert.match(passage.text, /^Tighten a gasket[^]*newtons\.\n\n```\nopen \{\n {2}slowly\n\}\n```$/);
    assert.match(fs.readFileSync(passage.file, 'utf8').split('\n')[passage.line - 1], /^Tighten a gasket/);
  });

  it('drops a running header that names the chapter', async () => {
    const pages = repeat(9, (page) => {
      const chapter = ['Intake', 'Rotor', 'Outlet'][Math.floor(page / 3)];
      return `<div style="break-after: page"><small>${chapter}</small><p>${`Oil part ${page}. `.repeat(200)}</p></div>`;
    });
    await printPdf(`<body style="margin: 0">${pages.join('')}`, library.at('chapters.pdf'));
    const { markdown } = await extract({ extension: 'pdf', bytes: fs.readFileSync(library.at('chapters.pdf')) });
    assert.doesNotMatch(markdown, /Intake|Rotor|Outlet/);
    assert.equal(markdown.match(/Oil/g).length, 9 * 200);
  });

  it('joins a word that a PDF broke at the end of a line, and keeps a real hyphen', async () => {
    const [{ text }] = await library.search('maintenance');
    assert.equal(text, 'Read the maintenance notes before any maintenance, on a non-\nslip floor.');
  });

  it("keeps a DOCX's headings, tables and code", async () => {
    const [passage] = await library.search('sabbatical weeks');
    assert.equal(passage.heading, 'Leave > Sabbatical');
    assert.equal(passage.text, '| Years | Weeks |\n| --- | --- |\n| 5 | 8 |\n\n```\nask\n  hr\n```');
  });

  it('names each bad file with its cause, and learns the rest', () => {
    const causes = {
      'bomb.docx': /unpacks to more than 100 MB/,
      'cut.docx': /is broken/,
      'cut.pdf': /is broken/,
      'empty.md': /is empty/,
      'huge.txt': /over 50 MB/,
      'locked.docx': /encrypted/,
      'locked.pdf': /encrypted/,
      'papers.zip': /not text, PDF or DOCX/,
      'scan.pdf': /probably a scan/,
    };
    const problems = problemsOf(report);
    assert.deepEqual(Object.keys(problems), Object.keys(causes).map(inbox));
    for (const [name, cause] of Object.entries(causes)) assert.match(problems[inbox(name)], cause);
    assert.deepEqual(
      report.sources.map(({ source }) => source),
      ['guide.md', 'leave.docx', 'pump.pdf'].map(inbox),
    );
  });

  it('goes on naming them without reading them again', async () => {
    const again = await library.update();
    assert.deepEqual([again.extracted, again.problems], [[], report.problems]);
  });
});
