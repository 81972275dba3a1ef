import { asArray, asRecord, asString, asStrings } from '../../../support/json';
import { readRecords } from '../../shared/history/records';
import { partTexts } from './messages';
import { type RolloutRecord, FORMAT } from './records';
import { planThread } from '../../shared/history/read';

/** They stand among the instructions that open a thread. */
const HEAD_RECORDS = 40;
const PERMISSIONS_TAG = '<permissions instructions>';

export interface DeveloperInstructions {
  text: string;
  /** Codex 0.144 does not label them, so there the text is only the one that stands in their place. */
  labelled: boolean;
}

/** The developer instructions that a thread was started with, from `config.toml`, a flag or its client. */
export async function readDeveloperInstructions(file: string): Promise<DeveloperInstructions | undefined> {
  const { earlier, own } = await planThread(file);
  let seen = 0;
  for await (const [record] of readRecords(FORMAT, earlier[0] ?? own)) {
    const found = instructionsIn(record);
    if (found || ++seen === HEAD_RECORDS) return found;
  }
  return undefined;
}

function instructionsIn({ type, payload }: RolloutRecord): DeveloperInstructions | undefined {
  const inContext = type === 'turn_context' && asString(payload.developer_instructions);
  if (inContext) return { text: inContext, labelled: true };
  if (payload.role !== 'developer') return undefined;
  const kinds = asStrings(asRecord(payload.internal_chat_message_metadata_passthrough).content_item_kinds);
  if (kinds.length > 0) {
    const text = asString(asRecord(asArray(payload.content)[kinds.indexOf('generic.developer_instructions')]).text);
    return text ? { text, labelled: true } : undefined;
  }
  // Codex's own parts start with a tag, but for the one on its memories.
  const [permissions, text] = partTexts(payload.content);
  const isInPlace = permissions?.startsWith(PERMISSIONS_TAG) && text && !/^\s*(?:<|## Memory)/.test(text);
  return isInPlace ? { text, labelled: false } : undefined;
}
