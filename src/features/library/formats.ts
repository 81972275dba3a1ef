import path from 'node:path';

export type Format = 'markdown' | 'text' | 'code' | 'data' | 'csv' | 'html' | 'pdf' | 'docx';

export const LARGEST_SOURCE_BYTES = 50 * 1024 * 1024;

const EXTENSIONS: Record<Format, string> = {
  markdown: 'md markdown mdx mdown mkd',
  text: 'txt text rst adoc asciidoc org tex log',
  code: `js jsx mjs cjs ts tsx mts cts vue svelte py pyi rb php go rs java kt kts scala swift c h cc cpp cxx hpp cs fs m mm
    dart lua pl r jl ex exs erl hs ml clj zig sh bash zsh ps1 bat sql graphql gql proto tf css scss less xml xsd toml
    ini cfg conf gradle cmake jsonl ndjson`,
  data: 'json jsonc yaml yml',
  csv: 'csv tsv',
  html: 'html htm xhtml',
  pdf: 'pdf',
  docx: 'docx',
};

const BINARY_MEDIA_TYPES: Partial<Record<Format, string>> = {
  pdf: 'application/pdf',
  docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
};

const FORMATS = new Map(
  Object.entries(EXTENSIONS).flatMap(([format, list]) => list.split(/\s+/).map((name) => [name, format as Format])),
);

export function extensionOf(file: string): string {
  return path.extname(file).slice(1).toLowerCase();
}

export function formatOf(extension: string): Format | undefined {
  return FORMATS.get(extension);
}

/** Undefined for a format that is text. */
export function binaryMediaType(extension: string): string | undefined {
  return BINARY_MEDIA_TYPES[formatOf(extension) ?? 'text'];
}

/** Whether a passage's line number refers to the Markdown copy, since the file itself has no lines to show. */
export function opensAsCopy(extension: string): boolean {
  return ['html', 'pdf', 'docx'].includes(formatOf(extension) ?? '');
}
