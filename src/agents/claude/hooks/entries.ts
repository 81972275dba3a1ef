// What the plugin registers with Claude Code. The hook and the server learn their agent from an argument.
import { quoteForShell } from '../../shared/setup/launcher-script';
import { SERVER_NAME, toolName } from './tools';

const AGENT = ['--agent', 'claude'];
/** A hook gives up by itself well before this. */
const TIMEOUT_SECONDS = 30;

/** A command that fails has an event of its own, and the end of a subagent's work is no `Stop`. */
const EVENTS = {
  PreCompact: {},
  SessionStart: { matcher: 'compact' },
  UserPromptSubmit: {},
  PreToolUse: { matcher: `^${toolName('')}[a-z_]+$` },
  PostToolUse: {},
  PostToolUseFailure: {},
  Stop: {},
  SubagentStop: {},
};

/** The contents of the plugin's files, by their paths in its folder. */
export function pluginEntries(launcher: string) {
  const isBatch = launcher.endsWith('.cmd');
  const run = (verb: string) =>
    isBatch
      ? { command: 'cmd', args: ['/d', '/c', 'call', launcher, verb, ...AGENT] }
      : { command: launcher, args: [verb, ...AGENT] };
  // On Windows a hook's shell may be Git Bash or PowerShell, so there it gets none.
  const command = isBatch ? run('hook') : { command: [quoteForShell(launcher), 'hook', ...AGENT].join(' ') };
  const hooks = [{ type: 'command', ...command, timeout: TIMEOUT_SECONDS }];
  const groups = Object.entries(EVENTS).map(([event, options]) => [event, [{ ...options, hooks }]] as const);
  return {
    'hooks/hooks.json': { hooks: Object.fromEntries(groups) },
    '.mcp.json': { mcpServers: { [SERVER_NAME]: run('mcp') } },
  };
}
