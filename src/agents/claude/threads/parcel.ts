// How a pack goes into a thread of Claude Code's.
import fs from 'node:fs/promises';
import { PackedInError } from '../../../support/errors';
import { splitByBytes } from '../../../support/split-bytes';
import { CONTEXT_TOOL } from '../../shared/tags';
import type { Evidence, Parcel } from '../../shared/threads/threads';
import { listLogs, threadIdInName } from '../logs/files';
import type { PrintSession } from './print-mode';

/** Claude Code moves a tool's result of 50,000 characters to a file. */
const PART_BYTES = 40_000;

export async function addParcel(session: PrintSession, parcel: Parcel): Promise<void> {
  // In a message's last block, Claude Code would attach the file of every `@path` that the user once typed.
  const end = parcel.message.lastIndexOf('\n');
  await session.add([parcel.message.slice(0, end), parcel.message.slice(end + 1)].map(textBlock));
  await addEvidence(session, parcel);
}

/** As the results of a tool, which have no authority. */
export async function addEvidence(session: PrintSession, evidence: Evidence): Promise<void> {
  for (const [kind, blocks] of Object.entries(blocksFor(evidence))) {
    for (const [index, block] of blocks.entries()) {
      const input = { [kind]: index + 1, of: blocks.length };
      await session.addToolResult({ id: `toolu_packedin_${kind}_${index + 1}`, name: CONTEXT_TOOL, input }, [block]);
    }
  }
}

/** The check was taken by a copy of the thread, so it holds for this one only if its log has the same evidence. */
export async function findWholeLog(threadId: string, evidence: Evidence): Promise<string> {
  const file = (await listLogs({})).find((log) => threadIdInName(log) === threadId);
  const written = file ? await fs.readFile(file, 'utf8') : '';
  const { page, text } = blocksFor(evidence);
  const parts = [...page.map(({ source }) => source.data), ...text.map((block) => block.text)];
  if (file && parts.every((part) => written.includes(JSON.stringify(part)))) return file;
  throw new PackedInError(
    'Claude Code did not save the whole pack in the new thread.',
    'Check that its folder can be written to, and that it is set to keep its sessions.',
  );
}

function blocksFor({ pages, text }: Evidence) {
  const source = (png: Buffer) => ({ type: 'base64', media_type: 'image/png', data: png.toString('base64') });
  return {
    page: pages.map((png) => ({ type: 'image', source: source(png) })),
    text: splitByBytes(text, PART_BYTES).map(textBlock),
  };
}

function textBlock(text: string) {
  return { type: 'text', text };
}
