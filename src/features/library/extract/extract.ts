import { stripVTControlCharacters } from 'node:util';
import { decodeText, looksBinary } from '../../../support/encoding';
import { describeError, PackedInError } from '../../../support/errors';
import { maskSecrets } from '../../../support/secrets';
import { oneLine, withLineFeeds, withoutControls } from '../../../support/text';
import { type Format, formatOf } from '../formats';
import type { Extraction } from '../model';
import { codeToMarkdown, dataToMarkdown } from './code';
import { csvToMarkdown } from './csv';
import { digest } from './digest';
import { docxToMarkdown } from './docx';
import { htmlToMarkdown } from './html';
import { pdfToMarkdown } from './pdf';
import { splitPassages } from './split';

export interface ExtractionRequest {
  bytes: Uint8Array;
  /** Decides the format. A file of an unknown kind is read as text, if it is text. */
  extension: string;
  /** The encoding that a server gave. */
  encoding?: string;
}

/** Turns a file's content into Markdown, passages and a digest, or says why it cannot. */
export async function extract(request: ExtractionRequest): Promise<Extraction> {
  try {
    const { text, warning } = await toMarkdown(request);
    const markdown = maskSecrets(withoutControls(text)).text;
    const passages = splitPassages(markdown);
    if (passages.length === 0)
      return { failure: 'It has no text. Pictures, and pages that a script fills, are not read.' };
    return { markdown, passages, ...digest(passages), warning };
  } catch (error) {
    if (error instanceof PackedInError) return { failure: describeError(error) };
    const reason = oneLine(describeError(error), 120).replace(/\.$/, '');
    return { failure: `It is broken (${reason}). Save or export it again.` };
  }
}

async function toMarkdown({
  bytes,
  extension,
  encoding,
}: ExtractionRequest): Promise<{ text: string; warning?: string }> {
  if (bytes.length === 0) throw new PackedInError('It is empty.', 'Fill it or remove it.');
  const format = formatOf(extension) ?? 'text';
  if (format === 'pdf') return { text: await pdfToMarkdown(bytes) };
  if (format === 'docx') return { text: await docxToMarkdown(bytes) };
  const decoded = await decodeText(bytes, { charset: encoding, isHtml: format === 'html' });
  const text = stripVTControlCharacters(withLineFeeds(decoded.text));
  if (looksBinary(text)) {
    throw new PackedInError('It is not text, PDF or DOCX.', 'Unpack it, or export it to one of those.');
  }
  const warning = `It is not valid UTF-8, so it was read as ${decoded.encoding}, which is a guess. If its letters look wrong, save it as UTF-8.`;
  return { text: await convertText(text, format, extension), ...(decoded.guessed && { warning }) };
}

function convertText(
  text: string,
  format: Exclude<Format, 'pdf' | 'docx'>,
  extension: string,
): string | Promise<string> {
  switch (format) {
    case 'markdown':
      return text;
    case 'text':
      // reStructuredText underlines headings with characters that would open a code block in Markdown.
      return text.replace(/(?<=\S\n)([~^*+`])\1{3,}$/gm, '---');
    case 'code':
      return codeToMarkdown(text, extension);
    case 'data':
      return dataToMarkdown(text, extension);
    case 'csv':
      return csvToMarkdown(text);
    case 'html':
      return htmlToMarkdown(text);
  }
}
