import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { locateCodex, locateCodexFor } from '../../../src/agents/codex/locate';
import { scratchFolder } from '../../harness/isolate';

const NPM_SHIM = [
  '@ECHO off',
  'IF EXIST "%dp0%\\node.exe" ( SET "_prog=%dp0%\\node.exe" ) ELSE ( SET "_prog=node" )',
  '"%_prog%"  "%dp0%\\node_modules\\@openai\\codex\\bin\\codex.js" %*',
].join('\r\n');

describe('finding Codex', () => {
  let home;
  beforeEach(() => (home = scratchFolder('a home & more')));

  function put(name, content = '', mode = 0o755) {
    const file = path.join(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode });
    return file;
  }
  const machine = (env, platform = 'linux', arch = 'x64') => ({ platform, arch, home, env });

  it('prefers the setting, then PACKEDIN_CODEX, then PATH, then the newest extension', async () => {
    const inExtension = (version) => put(`.vscode/extensions/openai.chatgpt-${version}/bin/linux-x86_64/codex`);
    const [, bundled] = ['26.9.1', '26.10.1'].map(inExtension);
    const [setting, variable, onPath] = ['one/codex', 'two/codex', 'bin/codex'].map((name) => put(name));
    const env = { PACKEDIN_CODEX: variable, PATH: path.dirname(onPath) };
    assert.equal((await locateCodex('~/one/codex', machine(env))).program, setting);
    assert.equal((await locateCodex(' ', machine(env))).program, variable);
    assert.equal((await locateCodex(undefined, machine({ PATH: env.PATH }))).program, onPath);
    assert.equal((await locateCodex(undefined, machine({}))).program, bundled);
  });

  it("finds the extension's copy for macOS and Windows", async () => {
    const mac = put('.cursor/extensions/openai.chatgpt-1.0.0-darwin-arm64/bin/macos-aarch64/codex');
    const windows = put('.vscode/extensions/openai.chatgpt-1.0.0-win32-x64/bin/windows-x86_64/codex.exe');
    assert.equal((await locateCodex(undefined, machine({}, 'darwin', 'arm64'))).program, mac);
    assert.equal((await locateCodex(undefined, machine({}, 'win32'))).program, windows);
  });

  it("finds the desktop app's copy", async () => {
    const mac = put('Applications/ChatGPT.app/Contents/Resources/codex');
    const [stale, windows] = ['ff00', '00ff'].map((hash) => put(`AppData/Local/OpenAI/Codex/bin/${hash}/codex.exe`));
    fs.utimesSync(stale, new Date(0), new Date(1000));
    assert.equal((await locateCodex(undefined, machine({}, 'darwin'))).program, mac);
    assert.equal((await locateCodex(undefined, machine({}, 'win32'))).program, windows);
  });

  it('passes over a Codex that is older than the session, and refuses one that was named', async () => {
    const release = (name, version) => put(name, `#!/bin/sh\necho codex-cli ${version}`);
    const onPath = release('bin/codex', '0.144.6');
    const daemons = release('.codex/packages/app-server-daemon/current/bin/codex', '0.177.3');
    const find = (agentVersion, setting?) =>
      locateCodexFor({ agentVersion }, setting, machine({ PATH: path.dirname(onPath) }));
    for (const version of [undefined, '0.99.0', '0.144.6']) assert.equal((await find(version)).path, onPath);
    assert.equal((await find('0.177.3-alpha.2')).path, daemons);
    await assert.rejects(find('0.178.0'), /Codex 0.178.0 wrote this session, but .*codex is 0.144.6/);
    await assert.rejects(find('0.177.3', onPath), /would misread it/);
  });

  it("runs the script behind npm's Windows shim, with no shell", async () => {
    put('npm/codex', '#!/bin/sh');
    put('npm/node.exe');
    const shim = put('npm/codex.cmd', NPM_SHIM);
    const script = put('npm/node_modules/@openai/codex/bin/codex.js');
    const found = await locateCodex(undefined, machine({ Path: `${home};"${path.dirname(shim)}"` }, 'win32'));
    assert.deepEqual(found, { program: process.execPath, args: [script], env: {}, path: shim, foundIn: 'PATH' });
  });

  it('inside Electron, uses a real Node if there is one and Electron as Node if not', async () => {
    const [script, node] = [put('codex.js'), put('bin/node')];
    Object.assign(process.versions, { electron: '39.0.0' });
    try {
      const withNode = await locateCodex(script, machine({ PATH: path.dirname(node) }));
      assert.deepEqual([withNode.program, withNode.env], [node, {}]);
      const without = await locateCodex(script, machine({}));
      assert.deepEqual([without.program, without.env], [process.execPath, { ELECTRON_RUN_AS_NODE: '1' }]);
    } finally {
      delete process.versions.electron;
    }
  });

  it('passes over relative entries of PATH, folders and files that cannot be run', async () => {
    const relative = path.relative(process.cwd(), path.dirname(put('project/codex')));
    put('plain/codex', '', 0o644);
    put('nested/codex/file');
    const PATH = [relative, `${home}/plain`, `${home}/nested`].join(':');
    await assert.rejects(locateCodex(undefined, machine({ PATH })), /Codex was not found on PATH/);
  });

  it('says so when a named program is missing or a batch file leads nowhere', async () => {
    const env = { PATH: path.dirname(put('bin/codex')) };
    await assert.rejects(locateCodex('/nowhere/codex', machine(env)), /not found at "\/nowhere\/codex".*codexPath/);
    await assert.rejects(locateCodex(put('odd.cmd', 'call other'), machine(env)), /is a batch file/);
  });
});
