import { cliJson } from './cli';

/** Runs `packedin setup` for a Codex from `startCodex`, and then plays the user who trusts the hooks. */
export async function connectAndTrust(codex) {
  await cliJson(['setup'], { env: codex.env });
  await trustHooks(codex);
}

/** Sends the requests that Codex's terminal sends when the user accepts its prompt. */
export async function trustHooks(codex) {
  const server = await codex.connect();
  const { data } = await server.request('hooks/list', { cwds: [codex.project] });
  const value = Object.fromEntries(data[0].hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
  await server.request('config/batchWrite', { edits: [{ keyPath: 'hooks.state', mergeStrategy: 'upsert', value }] });
  await server.close();
}

/**
 * Waits until the thread's PackedIn server answers. Codex starts a turn without a server that is slow, and a script,
 * unlike a model, would call a tool that it has not been offered.
 */
export async function awaitTools(thread) {
  const call = { threadId: thread.id, server: 'packedin', tool: 'context_status', arguments: {} };
  await thread.server.request('mcpServer/tool/call', call);
  return thread;
}

/** A list that grows by each line that PackedIn's hooks show the user. */
export function linesShownIn(thread) {
  const lines: string[] = [];
  thread.server.listen((method, { run }) => {
    if (method !== 'hook/completed') return;
    lines.push(...run.entries.filter(({ kind }) => kind === 'warning').map(({ text }) => text));
  });
  return lines;
}
