import * as z from 'zod';
import { parseJson } from '../../../support/json';
import type { AppServer } from './client';
import { type Answer, ask, type TokenUsage } from './turn';

/** The reply, or the reason why it does not count. */
export type StructuredAnswer<Value> = { usage: TokenUsage } & (
  { value: Value; fault?: undefined } | { value?: undefined; fault: string }
);

/** Asks for JSON of a given shape, which the model must produce from what it can see, with no tool. */
export async function askForJson<Value>(
  server: AppServer,
  threadId: string,
  prompt: string,
  schema: z.ZodType<Value>,
): Promise<StructuredAnswer<Value>> {
  const outputSchema = { ...z.toJSONSchema(schema), $schema: undefined };
  const answer = await ask(server, { threadId, prompt, outputSchema });
  const { usage } = answer;
  const fault = faultOf(answer);
  if (fault) return { usage, fault };
  // A provider that ignores the schema lets the model wrap its JSON in a code fence.
  const parsed = schema.safeParse(parseJson(answer.text.trim().replace(/^```(?:json)?|```$/g, '')));
  return parsed.success
    ? { usage, value: parsed.data }
    : { usage, fault: 'the reply was not the JSON that was asked for' };
}

/** Why an answer cannot be used, if there is a reason. */
export function faultOf({ usedTool, compacted }: Answer): string | undefined {
  if (compacted) return 'Codex began to compact the thread';
  return usedTool ? 'the model called a tool' : undefined;
}
