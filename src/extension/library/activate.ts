import type { Services } from '../host/services';

export const activateLibrary: (services: Services) => void = () => undefined;
