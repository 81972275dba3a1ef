// A turn that is meant to be only talk.
import * as z from 'zod';
import { parseJson } from '../../../support/json';

const DEFAULT_TIMEOUT_SECONDS = 300;

/** An agent would wait for the network much longer, or without end. */
const OFFLINE_PATIENCE_MS = 30_000;

export interface Question {
  prompt: string;
  /** A JSON Schema for the reply. The agent need not hold the model to it. */
  outputSchema?: object;
}

/** As the provider reported them. `input` includes `cached`. */
export interface TokenUsage {
  input: number;
  cached: number;
  output: number;
}

export interface Answer {
  text: string;
  /** The model reached for a tool, so the turn was interrupted and the text proves nothing. */
  usedTool: boolean;
  /** The agent began to compact the thread, so the turn was interrupted. */
  compacted: boolean;
  usage: TokenUsage;
}

export type Ask = (question: Question) => Promise<Answer>;

/** The reply, or the reason why it does not count. */
export type StructuredAnswer<Value> = { usage: TokenUsage } & (
  { value: Value; fault?: undefined } | { value?: undefined; fault: string }
);

/** Asks for JSON of a given shape, which the model must produce from what it can see, with no tool. */
export async function askForJson<Value>(
  ask: Ask,
  prompt: string,
  schema: z.ZodType<Value>,
): Promise<StructuredAnswer<Value>> {
  const answer = await ask({ prompt, outputSchema: { ...z.toJSONSchema(schema), $schema: undefined } });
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
  if (compacted) return 'the agent began to compact the thread';
  return usedTool ? 'the model called a tool' : undefined;
}

export function modelTimeoutMs(): number {
  const seconds = Number(process.env.PACKEDIN_MODEL_TIMEOUT);
  return (seconds > 0 ? Math.min(seconds, 86_400) : DEFAULT_TIMEOUT_SECONDS) * 1000;
}

export function offlinePatienceMs(): number {
  return Math.min(OFFLINE_PATIENCE_MS, modelTimeoutMs() / 2);
}
