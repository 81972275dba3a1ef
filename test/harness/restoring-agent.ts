// A model that does what a restore's texts tell it to. It knows nothing but the request.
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
