import type { Services } from '../host/services';

export const activateGallery: (services: Services) => void = () => undefined;
