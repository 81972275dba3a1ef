import { asArray, asNumber, asRecord, asString, isRecord, parseJson } from '../../../support/json';
import type { ActionResult } from '../../../core/history/events';
import { partTexts } from '../rollouts/messages';
import type { Payload } from '../rollouts/records';
import { isRefusal, REFUSED } from './withheld';

const DEEPEST_JSON = 12;
const HEADER_LINE =
  /^(?:Chunk ID|Wall time|Exit code|Process (?:exited|running)|Original token count|Total output lines|Script (?:completed|failed|running|terminated))/;
/** How Codex reports a call that never ran, or that it stopped. These have no header. */
const REFUSAL =
  /^(?:apply_patch verification failed|failed (?:in sandbox|to )|\w+ failed\b|execution error|unsupported (?:custom tool )?call|command timed out|(?:command )?aborted\b|error\b)/i;

/** Part of a tool's output. It has a result if it is one command's own output. */
export interface OutputPiece {
  text: string;
  result?: ActionResult;
  /** It is a command's result without its output, which the script printed apart or not at all. */
  isBare?: boolean;
  /** Which of a script's prints it came from. */
  part?: number;
}

export interface ToolOutput {
  pieces: OutputPiece[];
  /** What the wrapper says of the call as a whole, if anything. */
  result?: ActionResult;
}

/** A `*_output` item without Codex's wrappers. JSON that a command printed is left exactly as it is. */
export function readToolOutput(item: Payload, fromCommand: boolean): ToolOutput {
  const output = isRecord(item.output) ? (item.output.content ?? item.output.body) : item.output;
  const [first = '', ...rest] = Array.isArray(item.tools) ? [toolNames(item.tools)] : partTexts(output);
  const { text, result } = unwrap(first);
  const texts = text === '' ? rest : [text, ...rest];
  const pieces = texts.map(withoutNotice).flatMap((printed, part) => {
    const opened = fromCommand || printed === '' ? [{ text: printed }] : readableJson(printed);
    return opened.map((piece) => ({ ...piece, text: withoutNotice(piece.text), part }));
  });
  return { pieces, result };
}

/** Text with any JSON in it opened up, so that the lines inside its strings are lines again. */
export function readableJson(text: string, depth = 0): OutputPiece[] {
  const value = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  if (value !== undefined) return hidesLines(text) ? flatten(value, '', depth) : [{ text }];
  return text.split(/^(\{"chunk_id".*\})$/m).flatMap((part, index) => {
    const chunk = index % 2 === 1 ? parseJson(part) : undefined;
    return chunk ? flatten(chunk, '', depth) : part ? [{ text: part }] : [];
  });
}

export function resultOfExit(exitCode: number): ActionResult {
  return { status: exitCode === 0 ? 'ok' : 'failed', exitCode };
}

/** Codex's figures for an output that it cut are none of the command's. The mark at the cut stays. */
function withoutNotice(text: string): string {
  return text.replace(/^(?:(?:Warning: truncated output.*\n)?Total output lines: \d+\n\n)+/, '');
}

function hidesLines(json: string): boolean {
  return json.includes('\\n') || json.includes('"chunk_id"');
}

function flatten(value: unknown, key: string, depth: number): OutputPiece[] {
  const label = key ? `${key}: ` : '';
  if (typeof value === 'string') {
    if (!value.includes('\n')) return [{ text: label + value }];
    const body = depth < DEEPEST_JSON ? readableJson(value, depth + 1) : [{ text: value }];
    return key ? [{ text: `${key}:` }, ...body] : body;
  }
  if (typeof value !== 'object' || value === null) return [{ text: label + JSON.stringify(value) }];
  if (depth >= DEEPEST_JSON) return [{ text: `${label}[nested too deeply to show]` }];
  const heading = key ? [{ text: `${key}:` }] : [];
  const command = commandPiece(asRecord(value));
  if (command) return [...heading, command];
  const entries = Object.entries(value);
  return [
    ...heading,
    ...entries.flatMap(([name, child]) => flatten(child, Array.isArray(value) ? '' : name, depth + 1)),
  ];
}

/** The object that `tools.exec_command` returns, when a script prints it whole or without its output. */
function commandPiece(value: Payload): OutputPiece | undefined {
  if (!('chunk_id' in value || 'wall_time_seconds' in value)) return undefined;
  const exitCode = asNumber(value.exit_code);
  const running: ActionResult = { status: 'running', processId: `process ${asNumber(value.session_id) ?? ''}` };
  const result = exitCode === undefined ? running : resultOfExit(exitCode);
  if (typeof value.output === 'string') return { text: value.output, result };
  const isBare = !('output' in value) && asNumber(value.exit_code ?? value.session_id) !== undefined;
  return isBare ? { text: JSON.stringify(value), result, isBare } : undefined;
}

function unwrap(text: string): OutputPiece {
  const legacy = asRecord(text.startsWith('{') ? parseJson(text) : undefined);
  const legacyExit = asNumber(asRecord(legacy.metadata).exit_code);
  if (legacyExit !== undefined) return { text: asString(legacy.output) ?? '', result: resultOfExit(legacyExit) };

  const marker = /^Output:\r?\n?/m.exec(text.slice(0, 20_000));
  const header = marker ? text.slice(0, marker.index) : '';
  if (marker && (HEADER_LINE.test(header) || /^Command: [^]*^Chunk ID/m.test(header))) {
    const body = text.slice(marker.index + marker[0].length);
    return { text: body, result: resultOfHeader(header) };
  }
  if (isRefusal(text) && !text.includes('exit code: ')) return { text, result: REFUSED };
  if (!REFUSAL.test(text)) return { text };
  const exitCode = /exit code: (-?\d+)/.exec(text.slice(0, 300))?.[1];
  return { text, result: exitCode ? resultOfExit(Number(exitCode)) : { status: 'failed' } };
}

function resultOfHeader(header: string): ActionResult | undefined {
  const exitCode = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  if (exitCode) return resultOfExit(Number(exitCode));
  const [, kind, id] = /running with (session|cell) ID (\S+)/.exec(header) ?? [];
  if (id) return { status: 'running', processId: `${kind === 'cell' ? 'cell' : 'process'} ${id}` };
  return /^Script (?:failed|terminated)/.test(header) ? { status: 'failed' } : undefined;
}

function toolNames(tools: unknown[]): string {
  const names = tools.map(asRecord).flatMap((tool) => [tool, ...asArray(tool.tools).map(asRecord)]);
  return names.flatMap(({ name }) => asString(name) ?? []).join(', ');
}
