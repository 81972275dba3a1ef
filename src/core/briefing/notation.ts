// `1.204` is a little over one in London and over a thousand in Berlin. Only the other values of its label can tell.

/** Named for the sign before the decimals. */
export type Notation = 'point' | 'comma';

/** A number as a plain decimal, in each notation that fits it. One that cannot be read has none. */
export type Readings = Partial<Record<Notation, string>>;

const NOTATIONS: Notation[] = ['point', 'comma'];
/** The whole part, and the decimals. India groups by two before the last three. */
const FORMS: Record<Notation, RegExp> = {
  point: /^(0|[1-9]\d*|[1-9]\d{0,2}(?:(?:,\d{3})+|(?:[\s'’_]\d{3})+)|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  comma: /^(0|[1-9]\d*|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:[\s'’_]\d{3})+))(?:,(\d+))?$/,
};

export function readDigits(digits: string, sign: '' | '-', notations = NOTATIONS): Readings {
  const readings: Readings = {};
  for (const notation of notations) {
    const [, whole, decimals] = FORMS[notation].exec(digits) ?? [];
    if (whole) readings[notation] = `${sign}${whole.replace(/\D/g, '')}${decimals ? `.${decimals}` : ''}`;
  }
  return readings;
}

/** The notation of all these numbers. Undefined where none fits them all, or where both do and disagree. */
export function commonNotation(numbers: Readings[]): Notation | undefined {
  const fitting = NOTATIONS.filter((notation) => numbers.every((readings) => notation in readings));
  return fitting.length === 1 || numbers.every(({ point, comma }) => point === comma) ? fitting[0] : undefined;
}
