// A request such as "make it look like this" means nothing without its screenshot, so a pack carries the latest ones.
import { counted } from '../../support/text';
import type { StateSection } from '../briefing/section';
import type { Address, AttachedImage } from '../history/events';
import type { Request } from '../history/requests';
import { pageTokens } from '../pages/cost';
import type { PageFormat } from '../pages/model';
import type { History } from './history';

const MOST_IMAGES = 4;
const MOST_BUDGET_SHARE = 0.2;
const MOST_BYTES = 2_000_000;
/** The text of a full-screen capture stays legible at this size. */
const LONGEST_SIDE = 1600;
const SHRINK = 0.85;

export interface Attachment {
  address: Address;
  png: Buffer;
  tokens: number;
}

/** The images of the requests that are still being worked on, as many of the latest as fit, in order. */
export async function chooseAttachments(
  history: History,
  requests: Request[],
  budget: number,
  format: PageFormat,
): Promise<Attachment[]> {
  const chosen: Attachment[] = [];
  let [tokens, bytes] = [budget * MOST_BUDGET_SHARE, MOST_BYTES];
  for (const { event } of liveRequests(requests).reverse()) {
    for (const image of (await history.readImages(event)).reverse()) {
      const drawn = chosen.length < MOST_IMAGES ? await asPng(image, format).catch(() => undefined) : undefined;
      if (!drawn || drawn.tokens > tokens || drawn.png.length > bytes) continue;
      [tokens, bytes] = [tokens - drawn.tokens, bytes - drawn.png.length];
      chosen.unshift({ address: event.address, ...drawn });
    }
  }
  return chosen;
}

/** Says which of the user's images come with the pack, and where the others are. */
export function attachmentsSection(requests: Request[], carried: Attachment[]): StateSection[] {
  const carriedAt = (address: Address) => carried.filter((image) => image.address === address).length;
  const others = requests.filter(({ address, event }) => (event.images?.count ?? 0) > carriedAt(address));
  const addresses = (items: { address: Address }[]) => items.map(({ address }) => address).join(', ');
  const body = [
    carried.length > 0 && `After the pages: ${counted(carried.length, 'image')}, attached at ${addresses(carried)}.`,
    others.length > 0 && `Recall one of these addresses to see its images: ${addresses(others.slice(-MOST_IMAGES))}.`,
  ].filter(Boolean);
  return body.length > 0
    ? [{ id: 'images', title: "The user's images", origin: 'packedin', body: body.join('\n') }]
    : [];
}

/** The latest request that says something, with what has followed it and the unanswered ones before it. */
function liveRequests(requests: Request[]): Request[] {
  const latest = requests.findLastIndex(({ isBare }) => !isBare);
  const settled = requests.findLastIndex(({ status }, index) => index < latest && status === 'answered');
  return requests.slice(settled + 1);
}

/** No larger than a page in patches or in bytes, so that the agent sends it on as it is. */
async function asPng({ bytes }: AttachedImage, format: PageFormat): Promise<Omit<Attachment, 'address'>> {
  const { default: sharp } = await import('sharp');
  for (let side = Math.min(LONGEST_SIDE, format.width); ;) {
    const { data, info } = await sharp(bytes, { autoOrient: true })
      .resize(side, side, { fit: 'inside', withoutEnlargement: true })
      .png()
      .toBuffer({ resolveWithObject: true });
    const tokens = pageTokens(format, info);
    const excess = Math.max(tokens / pageTokens(format), data.length / format.mostBytes);
    if (excess <= 1) return { png: data, tokens };
    side = Math.floor(Math.max(info.width, info.height) * Math.min(SHRINK, excess ** -0.5));
  }
}
