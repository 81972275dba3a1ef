import type { AttachedImage, UserEvent } from '../../../core/history/events';
import { relocateLog } from '../../shared/sessions/discover';
import { readRawLine } from '../../shared/lines';
import { imageUrls } from './messages';
import { parseRecord } from './records';

const DATA_URL = /^data:(image\/(?:png|jpeg|gif|webp));base64,/;

/** The images of a message, from its rollout. There are none if that is gone, or only links to them. */
export async function readAttachedImages({ images }: UserEvent): Promise<AttachedImage[]> {
  const file = images && (await relocateLog(images.source.path));
  const line = file && (await readRawLine(file, images.source.line));
  return imageUrls(parseRecord(line ?? '')?.payload.content).flatMap((url) => {
    const [prefix, mimeType] = DATA_URL.exec(url) ?? [];
    return prefix && mimeType ? [{ mimeType, bytes: Buffer.from(url.slice(prefix.length), 'base64') }] : [];
  });
}
