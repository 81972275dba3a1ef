// Loaded before every test file, so that no test can touch the developer's own store, sessions or keys.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'packedin-test-')));
process.on('exit', () => fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

/** A new empty folder, removed when the tests end. */
export function scratchFolder(name = 'scratch') {
  return fs.mkdtempSync(path.join(root, `${name}-`));
}

/** Points PACKEDIN_HOME and each agent's folder at new empty folders, for this process and those it starts. */
export function useFreshHomes() {
  const homes = {
    store: scratchFolder('store'),
    codexHome: scratchFolder('codex'),
    claudeHome: scratchFolder('claude'),
  };
  process.env.PACKEDIN_HOME = homes.store;
  process.env.CODEX_HOME = homes.codexHome;
  process.env.CLAUDE_CONFIG_DIR = homes.claudeHome;
  // So that no copy of Claude Code that the machine has is ever found. A test that wants one names the project's own.
  process.env.PACKEDIN_CLAUDE = 'none';
  return homes;
}

for (const name of ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'CODEX_API_KEY', 'CODEX_THREAD_ID', 'PACKEDIN_CODEX'])
  delete process.env[name];
for (const name of Object.keys(process.env))
  if (/^(?:ANTHROPIC|CLAUDE|PACKEDIN_CLAUDE)/.test(name)) delete process.env[name];
useFreshHomes();
