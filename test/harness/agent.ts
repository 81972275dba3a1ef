import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from './cli';
import { scratchFolder } from './isolate';

export function git(folder, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: folder, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content as string);
  }
  return folder;
}

/** A repository on `main` with these files committed. */
export function repository(files) {
  const folder = writeFiles(scratchFolder('repository'), files);
  git(folder, 'init', '-b', 'main');
  git(folder, 'add', '.');
  git(folder, 'commit', '-m', 'Start');
  return folder;
}

/** `packedin mcp`, called as Codex calls it: each call names its thread. */
export async function startServer(
  cwd = process.cwd(),
  program = CLI.replace(/cli\.js$/, 'mcp.js'),
  more: string[] = [],
) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...process.env };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [program, 'mcp', ...more], cwd, env }),
  );
  const call = (threadId, name, input = {}) => client.callTool({ name, arguments: input, _meta: { threadId } });
  const expecting = (isError) => async (threadId, name, input?) => {
    const result = await call(threadId, name, input);
    assert.equal(result.isError ?? false, isError, result.content[0].text);
    return result.content[0].text;
  };
  return { client, call, text: expecting(false), refusal: expecting(true), close: () => client.close() };
}
