const LINE_END = 0x0a;

/** Parts that join up to the text again. They break after a line where they can, and never inside a character. */
export function splitByBytes(text: string, limit: number): string[] {
  const parts: string[] = [];
  let rest = Buffer.from(text);
  while (rest.length > limit) {
    let end = rest.lastIndexOf(LINE_END, limit - 1) + 1 || limit;
    while (isContinuationByte(rest.readUInt8(end))) end--;
    parts.push(rest.toString('utf8', 0, end));
    rest = rest.subarray(end);
  }
  return rest.length ? [...parts, rest.toString()] : parts;
}

function isContinuationByte(byte: number): boolean {
  return (byte & 0b1100_0000) === 0b1000_0000;
}
