// PackedIn's tools under the names that Claude Code gives them. The plugin and its server are both called packedin.
export const SERVER_NAME = 'packedin';

const PREFIX = `mcp__plugin_packedin_${SERVER_NAME}__`;

export function toolName(tool: string): string {
  return PREFIX + tool;
}
