import type { GalleryRequest } from '../../src/extension/gallery/messages';
import type { GalleryModel, ToWebview } from '../../src/extension/gallery/views';
import { connectToHost } from '../shared/host';

export const host = connectToHost<ToWebview<GalleryModel>, GalleryRequest, { query: string; closed: string[] }>();
