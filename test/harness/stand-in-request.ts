import { PROBE_PROMPT } from '../../src/agents/codex/limits/image-support';

const PATCH_PIXELS = 32;
const IMAGE_MULTIPLIER = 1.2;
const CHARACTERS_PER_TOKEN = 4;

export type ModelRequest = ReturnType<typeof describeRequest>;

/** The body of a request to the model, with the views of it that tests need. */
export function describeRequest(body) {
  const parts = body.input.flatMap(partsOf);
  const textOf = (items) => items.flatMap(partsOf).flatMap((part) => part.text ?? []);
  const userTexts: string[] = textOf(body.input.filter((item) => item.role === 'user'));
  const toolOutputs: string[] = body.input.filter((item) => item.output).map((item) => textOf([item]).join(''));
  const images: Buffer[] = parts
    .filter((part) => part.type === 'input_image')
    .map((part) => Buffer.from(part.image_url.split(',')[1], 'base64'));
  const text: string = textOf(body.input).join('\n');
  const prompt = userTexts.at(-1) ?? '';
  const tools = [...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])];
  const toolNames: string[] = tools.flatMap((tool) => tool.tools ?? [tool]).map((tool) => tool.name ?? tool.type);
  return {
    body,
    kind: kindOf(body, prompt),
    /** All messages and tool outputs. */
    text,
    userTexts,
    /** The last text in the user's role. */
    prompt,
    assistantText: textOf(body.input.filter((item) => item.role === 'assistant')).join('\n'),
    toolOutputs,
    images,
    toolNames,
    /** The JSON Schema that the reply should follow. */
    schema: body.text?.format?.schema,
    estimatedTokens: Math.ceil(text.length / CHARACTERS_PER_TOKEN) + images.reduce((sum, png) => sum + cost(png), 0),
  };
}

function partsOf(item) {
  const content = item.content ?? item.output ?? [];
  return typeof content === 'string' ? [{ type: 'input_text', text: content }] : content;
}

function kindOf(body, prompt) {
  if (prompt === PROBE_PROMPT) return 'probe';
  if (body.input.at(-1)?.type === 'compaction_trigger') return 'remote-compaction';
  if (/CONTEXT CHECKPOINT COMPACTION/.test(prompt.slice(0, 200))) return 'local-compaction';
  return body.text?.format?.schema ? 'structured' : 'turn';
}

function cost(png) {
  const [columns, rows] = [16, 20].map((offset) => Math.ceil(png.readUInt32BE(offset) / PATCH_PIXELS));
  return Math.ceil(columns * rows * IMAGE_MULTIPLIER);
}
