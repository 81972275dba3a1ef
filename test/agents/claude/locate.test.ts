import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findClaude, locateClaude } from '../../../src/agents/claude/locate';
import { scratchFolder } from '../../harness/isolate';

describe('finding Claude Code', () => {
  let home;
  beforeEach(() => (home = scratchFolder('a home & more')));

  function put(name, content = '') {
    const file = path.join(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode: 0o755 });
    return file;
  }
  const machine = (env, platform = 'linux') => ({ platform, arch: 'x64', home, env });
  const found = async (setting, env, platform?) => (await locateClaude(setting, machine(env, platform))).program;

  it("prefers the setting, then PACKEDIN_CLAUDE, then PATH, then the installer's folder, then the extension", async () => {
    put('.vscode/extensions/anthropic.claude-code-2.1.99-linux-x64/resources/native-binary/claude');
    const bundled = put('.vscode/extensions/anthropic.claude-code-2.1.358-linux-x64/resources/native-binary/claude');
    assert.equal(await found('', {}), bundled);
    const [installed, onPath, variable, setting] = ['.local/bin', 'bin', 'two', 'one'].map((at) => put(`${at}/claude`));
    const env = { PACKEDIN_CLAUDE: variable, PATH: path.dirname(onPath) };
    assert.equal(await found('~/one/claude', env), setting);
    assert.equal(await found(' ', env), variable);
    assert.equal(await found('', { PATH: env.PATH }), onPath);
    assert.equal(await found('', {}), installed);
  });

  it("starts the program behind npm's shim on Windows", async () => {
    const program = put('npm/node_modules/@anthropic-ai/claude-code/bin/claude.exe');
    const shim = put('npm/claude.cmd', '"%dp0%\\node_modules\\@anthropic-ai\\claude-code\\bin\\claude.exe" %*');
    assert.equal(await found('', { Path: path.dirname(shim) }, 'win32'), program);
  });

  it('looks nowhere else when one is named, or when the name is "none"', async () => {
    const PATH = path.dirname(put('bin/claude'));
    await assert.rejects(found('/nowhere/claude', { PATH }), /not found at "\/nowhere\/claude".*claudePath/);
    assert.equal(await findClaude('', machine({ PATH, PACKEDIN_CLAUDE: 'none' })), undefined);
  });
});
