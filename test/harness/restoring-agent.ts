// A model that does what a restore's texts tell it to. It knows nothing but the request.
import { toolName } from '../../src/agents/claude/hooks/tools';
import { call, type MessagesRequest } from './messages-stand-in';
import { takeChecks } from './stand-in-reader';
import type { ModelRequest } from './stand-in-request';

export const packedinTool = (name, input = {}) => ({ tool: { name, namespace: 'mcp__packedin', arguments: input } });

/** All that hooks have said about restores in the context. */
export function noticesIn(request: ModelRequest): string[] {
  const parts = request.body.input.filter(({ role }) => role === 'developer').flatMap(({ content }) => content ?? []);
  return parts
    .map(({ text }) => text ?? '')
    .filter((text) => /^\[PackedIn restore]|Codex has just compacted/.test(text));
}

/** What `restore` and `confirm` have returned. Codex 0.144 sends a result without images as JSON. */
export function resultsIn(request: ModelRequest): string[] {
  return request.toolOutputs
    .filter((output) => output.includes('[PackedIn restore]'))
    .map((output) => {
      const json = /^[{[].*"text":.*$/m.exec(output)?.[0];
      return json
        ? (JSON.parse(json).content ?? JSON.parse(json))[0].text
        : output.slice(output.indexOf('[PackedIn restore]'));
    });
}

/** A handler for `standIn.handle`. With `blind` it sees no image, and without `confirms` it skips the check. */
export function restoringAgent({ blind = false, confirms = true } = {}) {
  return (request: ModelRequest) => {
    if (request.kind !== 'turn') return undefined;
    const results = resultsIn(request);
    const last = results.at(-1) ?? '';
    const timesAsked = noticesIn(request).filter((text) => text.includes('call the restore tool')).length;
    const hasFailed = request.toolOutputs.some((output) => /tool call (error|failed)|unsupported call/.test(output));
    if (hasFailed) return undefined;
    if (timesAsked > results.length && results.every((text) => text.includes('still being built'))) {
      return packedinTool('restore');
    }
    const script = /Run exactly this:\n(.*)/.exec(last)?.[1];
    if (script) return { code: script };
    const [, part, parts] = /^\[PackedIn restore] Part (\d+) of (\d+)/.exec(last)?.map(Number) ?? [];
    if (part < parts) return packedinTool('restore', { part: part + 1 });
    if (!confirms || !(part || last.includes('take the check at its end'))) return undefined;
    const text = results.map((result) => result.replace(/^.*\n\n/, '')).join('');
    return packedinTool('confirm', takeChecks(blind ? [] : request.images, text));
  };
}

/** What `restore` and `confirm` have returned in Claude Code, without its notes on where it saved each image. */
export function claudeResultsIn({ body }: MessagesRequest): string[] {
  const blocks = body.messages.flatMap(({ content }) => (typeof content === 'string' ? [] : content));
  return blocks
    .filter(({ type }) => type === 'tool_result')
    .map(({ content }) => (typeof content === 'string' ? content : (content?.[0]?.text ?? '')))
    .filter((text) => text.startsWith('[PackedIn restore]'));
}

/** The same model in Claude Code. It asks for all the later parts at once, as it is told to. */
export function restoringClaude({ confirms = true } = {}) {
  return (request: MessagesRequest) => {
    const named = /call the restore tool of the packedin MCP server \((\w+)\)/.exec(request.text)?.[1];
    if (request.kind !== 'turn' || !request.toolNames.includes(named)) return undefined;
    const results = claudeResultsIn(request).filter((text) => !text.includes('still being built'));
    if (results.length === 0) return call(named);
    const parts = Number(/^\S+ \S+ Part 1 of (\d+)/.exec(results[0])?.[1] ?? 1);
    const later = Array.from({ length: parts - 1 }, (_, index) => ({ name: named, input: { part: index + 2 } }));
    if (results.length < parts) return { calls: later };
    if (!confirms || results.length > parts || !results[0].includes('take the check')) return undefined;
    const text = results.map((result) => result.replace(/^.*\n\n/, '')).join('');
    return call(toolName('confirm'), takeChecks(request.images, text));
  };
}
