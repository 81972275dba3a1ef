import type { Services } from '../host/services';

export const activateCalibration: (services: Services) => void = () => undefined;
