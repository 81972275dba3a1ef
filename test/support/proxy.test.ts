import assert from 'node:assert/strict';
import dns from 'node:dns/promises';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { download } from '../../src/features/library/remote/download';
import { resolveSettings } from '../../src/features/voice/transcription/settings';
import { transcribeFile } from '../../src/features/voice/transcription/transcribe';
import { useEditorProxy } from '../../src/support/proxy';
import { scratchFolder } from '../harness/isolate';

const isProxyVariable = (name) => /^(?:https?|all|no)_proxy$/i.test(name);

describe('a proxy', () => {
  const { lookup } = dns;
  const variables = Object.entries(process.env).filter(([name]) => isProxyVariable(name));
  const clear = () => Object.keys(process.env).forEach((name) => isProxyVariable(name) && delete process.env[name]);
  let proxy, site, seen;
  const addressOf = (server) => `127.0.0.1:${server.address().port}`;
  const textOf = async (url) => (await download(url, {})).bytes.toString();

  // The proxy answers for every name itself, and no name is looked up: nothing leaves this machine.
  beforeEach(async () => {
    clear();
    seen = [];
    Object.assign(dns, {
      lookup: async (name) => {
        if (name === '127.0.0.1' || name === 'wiki.office.test') return [{ address: '127.0.0.1', family: 4 }];
        throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${name}`), { code: 'ENOTFOUND' });
      },
    });
    site = http.createServer((_request, response) => response.end('direct'));
    proxy = http.createServer((request, response) => {
      seen.push([request.url, request.headers['proxy-authorization']].filter(Boolean).join(' '));
      const location = new URL(request.url).searchParams.get('to');
      request
        .resume()
        .on('end', () =>
          response.writeHead(location ? 302 : 200, location ? { location } : {}).end('{"text":"proxied"}'),
        );
    });
    proxy.on('connect', (request, socket) => {
      seen.push(`CONNECT ${request.url}`);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await Promise.all([site, proxy].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  });

  afterEach(() => {
    clear();
    Object.assign(process.env, Object.fromEntries(variables));
    Object.assign(dns, { lookup });
    useEditorProxy({});
    for (const server of [site, proxy]) server.close().closeAllConnections();
  });

  it('carries a download whose name only it can resolve, with its password', async () => {
    process.env.HTTP_PROXY = `ann:pw@${addressOf(proxy)}`;
    assert.match(await textOf('http://docs.example.test/a'), /proxied/);
    assert.deepEqual(seen, [`http://docs.example.test/a Basic ${btoa('ann:pw')}`]);
  });

  it("is asked for a tunnel to an https address, and the editor's comes before the variables", async () => {
    process.env.https_proxy = `http://${addressOf(site)}`;
    useEditorProxy({ proxy: `http://${addressOf(proxy)}` });
    await assert.rejects(textOf('https://docs.example.test/'), /Proxy response \(403\)/);
    assert.deepEqual(seen, ['CONNECT docs.example.test:443']);
  });

  it('is left out for this machine and for NO_PROXY', async () => {
    Object.assign(process.env, { ALL_PROXY: `http://${addressOf(proxy)}`, NO_PROXY: 'office.test' });
    assert.equal(await textOf(`http://${addressOf(site)}/`), 'direct');
    assert.equal(await textOf(`http://wiki.office.test:${site.address().port}/`), 'direct');
    assert.deepEqual(seen, []);
  });

  it('does not let a public page redirect to a private one', async () => {
    process.env.http_proxy = `http://${addressOf(proxy)}`;
    for (const host of [addressOf(site), 'wiki.office.test', 'wiki', 'wiki.internal'])
      await assert.rejects(textOf(`http://docs.example.test/?to=http://${host}/`), /a private address/);
    assert.equal(seen.length, 4);
    assert.match(await textOf('http://docs.example.test/?to=http://www.example.test/'), /proxied/);
  });

  it('is named, without its password, when its address is not valid', async () => {
    process.env.http_proxy = 'http://ann:hunter2@:x';
    await assert.rejects(textOf('http://docs.example.test/'), {
      message: /^The proxy's address is not valid\.(?!.*hunter2)/s,
    });
  });

  it('carries a transcription', async () => {
    process.env.HTTP_PROXY = `http://${addressOf(proxy)}`;
    const file = path.join(scratchFolder('audio'), 'take.mp3');
    fs.writeFileSync(file, Buffer.concat([Buffer.from('ID3'), Buffer.alloc(2000)]));
    const settings = resolveSettings({ baseUrl: 'http://speech.example.test/v1' }, {});
    assert.equal(await transcribeFile({ file, settings, hints: [] }), 'proxied');
    assert.deepEqual(seen, ['http://speech.example.test/v1/audio/transcriptions']);
  });
});
