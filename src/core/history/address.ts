import type { Address } from './events';

/** Without i, l and o, which are read as digits. */
const LETTERS = 'abcdefghjkmnpqrstuvwxyz';

/** The letter of a chain's nth log, counted from 0: a to z, then aa. */
export function fileLetter(index: number): string {
  const letter = LETTERS.charAt(index % LETTERS.length);
  return index < LETTERS.length ? letter : fileLetter(Math.floor(index / LETTERS.length) - 1) + letter;
}

/** Reads `a412`, or `@a412` as pages show it. */
export function parseAddress(text: string): { address: Address; letter: string; line: number } | undefined {
  const [, letter, line] = /^@?([a-z]{1,3})([1-9]\d{0,9})$/.exec(text.trim()) ?? [];
  return letter && line ? { address: letter + line, letter, line: Number(line) } : undefined;
}

export interface AddressRange {
  first: Address;
  last: Address;
}

/** A key by which addresses sort as their files are lettered: z comes before aa. */
export function addressOrder(address: Address): string {
  const letters = address.search(/\d/);
  return address.slice(0, letters).padStart(3) + address.slice(letters).padStart(10, '0');
}
