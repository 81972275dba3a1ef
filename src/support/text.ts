/** The first `length` UTF-16 units, without ever splitting a surrogate pair. */
export function opening(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, Math.max(0, length)).replace(/[\uD800-\uDBFF]$/, '');
}

/** The last `length` UTF-16 units, without ever splitting a surrogate pair. */
export function ending(text: string, length: number): string {
  return text.length <= length ? text : text.slice(text.length - length).replace(/^[\uDC00-\uDFFF]/, '');
}

/** Text on one line of at most `length` characters, with an ellipsis where it was cut. */
export function oneLine(text: string, length: number): string {
  const flat = opening(text.trimStart(), length * 20)
    .replace(/\s+/g, ' ')
    .trimEnd();
  return flat.length <= length ? flat : `${opening(flat, length - 1)}…`;
}

/** 12345 as "12,345", whatever the machine's locale. */
export function formatNumber(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Local time to the minute. Swedish writes it in ISO order. */
export function formatTime(time: number | string): string {
  return new Date(time).toLocaleString('sv').slice(0, 16);
}

/** "1 page", "2 pages". */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}

/** Text that is safe to print: control characters in a session could otherwise drive the user's terminal. */
export function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Turns every system's line ends into line feeds. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r+\n|\r/g, '\n');
}

/** Negative if `one` is the earlier release. Runs of digits count as numbers, so 0.9.0 comes before 0.10.0. */
export function compareVersions(one: string, other: string): number {
  return one.localeCompare(other, 'en', { numeric: true });
}
