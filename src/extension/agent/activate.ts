import type { Services } from '../host/services';

export const activateAgent: (services: Services) => void = () => undefined;
