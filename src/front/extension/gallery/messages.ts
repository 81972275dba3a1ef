// What the two webviews may ask of the extension. Each message is checked on arrival.
import * as z from 'zod';
import { FATES, TABS } from '../../../features/gallery/views';

const query = z.string().max(500);
const eventName = { address: z.string(), label: z.string().optional() };
const point = z.object({ x: z.number(), y: z.number() });

const sharedRequests = [
  z.object({ type: z.literal('search'), query }),
  z.object({ type: z.literal('searchHistory'), query }),
  z.object({ type: z.literal('openSource'), ...eventName }),
  z.object({ type: z.literal('followSession') }),
  z.object({ type: z.literal('run'), command: z.enum(['trySample', 'review']) }),
] as const;

export const galleryRequestSchema = z.discriminatedUnion('type', [
  ...sharedRequests,
  z.object({
    type: z.literal('open'),
    to: z.object({
      tab: z.enum(TABS),
      page: z.int().optional(),
      query: query.optional(),
      hit: z.int().optional(),
      start: point.extend({ page: z.int(), offset: z.int() }).optional(),
    }),
  }),
  z.object({ type: z.literal('showPack'), packId: z.string() }),
]);

export const viewerRequestSchema = z.discriminatedUnion('type', [
  ...sharedRequests,
  z.object({ type: z.literal('loadPage'), number: z.int() }),
  z.object({ type: z.literal('openText'), page: z.int(), at: z.union([point, z.int()]) }),
  z.object({ type: z.literal('loadBriefing') }),
  z.object({ type: z.literal('loadReview'), fate: z.enum(FATES).optional(), query, limit: z.int().positive() }),
  z.object({ type: z.literal('setBudget'), budget: z.string().max(40) }),
  z.object({ type: z.literal('pin'), ...eventName }),
  z.object({ type: z.literal('pinNote'), text: z.string() }),
  z.object({ type: z.literal('unpin'), id: z.string() }),
  z.object({ type: z.literal('continue') }),
]);

export type SharedRequest = z.infer<(typeof sharedRequests)[number]>;
export type GalleryRequest = z.infer<typeof galleryRequestSchema>;
export type ViewerRequest = z.infer<typeof viewerRequestSchema>;
