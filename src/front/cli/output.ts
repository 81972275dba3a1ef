import { withoutControls } from '../../support/text';

export interface JsonOption {
  json?: boolean;
}

export const JSON_FLAG = ['--json', 'print one JSON value'] as const;

/** Prints a command's result: the value itself with `--json`, and otherwise text for a person. */
export function printResult(options: JsonOption, value: unknown, describe: () => string): void {
  process.stdout.write(`${options.json ? JSON.stringify(value, null, 2) : withoutControls(describe())}\n`);
}

/** Progress and warnings go to standard error, so that standard output stays one JSON value. */
export function printNotice(message: string): void {
  process.stderr.write(`${withoutControls(message)}\n`);
}

/** Rows with their columns lined up. */
export function formatTable(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}
