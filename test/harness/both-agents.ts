// Both real agents on one project and one store, each against its stand-in.
import { startClaude } from './claude';
import { startCodex } from './codex';
import { readingModel } from './stand-in-reader';

/**
 * PackedIn starts agents with its own environment. So until `stop`, this process has nothing but the one in which
 * Claude Code is offline, and so has whatever it starts. With `isForEditor`, the editor must be given `editorEnv`.
 */
export async function startBothAgents({
  codex: codexOptions = {},
  claude: claudeOptions = {},
  isForEditor = false,
} = {}) {
  const codex = await startCodex(codexOptions);
  const variables = { ...codex.env, ...claudeOptions['variables'] };
  const claude = await startClaude({ ...claudeOptions, project: codex.project, variables });
  for (const { standIn } of [codex, claude]) standIn.handle(readingModel());
  const before = { ...process.env };
  replaceEnvironment(isForEditor ? { ...before, ...codex.env } : claude.env);
  const others = Object.keys(before).filter((name) => !/^(?:LANG|LD_|FONTCONFIG)/.test(name));
  return {
    codex,
    claude,
    project: codex.project,
    editorEnv: { ...Object.fromEntries(others.map((name) => [name, undefined])), ...claude.env },
    async stop() {
      await Promise.all([codex.stop(), claude.stop()]);
      replaceEnvironment(before);
    },
  };
}

function replaceEnvironment(env) {
  // Those of the tests themselves say where their tools are.
  for (const name of Object.keys(process.env))
    if (!/^(?:PACKEDIN_TEST|PLAYWRIGHT)/.test(name)) delete process.env[name];
  Object.assign(process.env, env);
}

/** How each provider refuses a request at a plan's usage limit. Claude Code heeds its headers only for an account. */
export function usageLimits(resetsAtMs: number) {
  const seconds = Math.floor(resetsAtMs / 1000);
  const window = { 'used-percent': '100', 'window-minutes': '300', 'reset-at': `${seconds}` };
  const unified = { status: 'rejected', reset: `${seconds}`, 'representative-claim': 'five_hour' };
  const named = (prefix, fields) =>
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [prefix + key, value]));
  return {
    codex: {
      status: 429,
      body: { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: seconds } },
      headers: named('x-codex-primary-', window),
    },
    claude: {
      status: 429,
      text: 'This request would exceed your rate limit.',
      headers: { ...named('anthropic-ratelimit-unified-', unified), 'x-should-retry': 'false' },
    },
  };
}
