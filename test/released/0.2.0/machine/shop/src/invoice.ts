export const total = (cents: number) => Math.round(cents);
