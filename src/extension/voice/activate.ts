import type { Services } from '../host/services';

export const activateVoice: (services: Services) => void = () => undefined;
