// PackedIn's tools under the names that Claude Code gives them. The plugin and its server are both called packedin.
export const SERVER_NAME = 'packedin';

const PREFIX = `mcp__plugin_packedin_${SERVER_NAME}__`;

export function toolName(tool: string): string {
  return PREFIX + tool;
}

/** The name of one of PackedIn's tools, without the server's. The server may also have been added with no plugin. */
export function ourTool(name: string): string | undefined {
  return /^mcp__(?:plugin_packedin_)?packedin__(\w+)$/.exec(name)?.[1];
}
