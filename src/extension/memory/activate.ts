import type { Services } from '../host/services';

export const activateMemory: (services: Services) => void = () => undefined;
