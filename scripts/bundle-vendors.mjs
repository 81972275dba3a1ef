// Large libraries are bundled once each, into dist/vendor. Every entry point shares them, and a command that
// does not use one never pays for parsing it.
import { build } from 'esbuild';
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';

const VENDORS = {
  'gpt-tokenizer/encoding/o200k_base': 'tokenizer',
  '@picovoice/pvrecorder-node': 'recorder/dist/index',
  acorn: 'acorn',
  'iconv-lite': 'iconv',
  jschardet: 'jschardet',
  mammoth: 'mammoth',
  openai: 'openai',
  sharp: 'sharp',
  'sql.js': 'sql',
  turndown: 'turndown',
  unbash: 'unbash',
  undici: 'undici',
  unpdf: 'unpdf',
};

/** The recorder's folders for 32-bit ARM, where Codex does not run. */
const ARM_32 = /cortex-a\d+$/;

const SHARP_WASM = path.resolve(globSync('node_modules/@img/sharp-wasm32/lib/*.node.js')[0]);

/** Points imports of the large libraries at their shared bundles. */
export const useVendors = {
  name: 'use-vendors',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path: name }) =>
      Object.hasOwn(VENDORS, name) ? { path: `./vendor/${VENDORS[name]}.js`, external: true } : undefined,
    );
  },
};

/** sharp would prefer a native binary, which can crash Electron on Linux, so its loader is replaced. */
const sharpAsWasm = {
  name: 'sharp-as-wasm',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/sharp\.cjs$/ }, () => ({ path: './sharp-wasm.js', external: true }));
    bundler.onResolve({ filter: /^@img\/sharp-libvips/ }, ({ path: name }) => ({ path: name, external: true }));
  },
};

/** Each entry is a `require`, so that the bundle exports exactly what the library's CommonJS build does. */
function buildVendor(options, specifier, name) {
  return build({
    ...options,
    stdin: { contents: `module.exports = require(${JSON.stringify(specifier)});`, resolveDir: process.cwd() },
    outdir: undefined,
    outfile: `dist/vendor/${name}.js`,
    mainFields: ['main', 'module'],
    minify: true,
    charset: 'utf8',
    external: ['canvas', '@napi-rs/canvas'],
    logLevel: 'error',
    plugins: [sharpAsWasm],
  });
}

export async function buildVendors(options) {
  const bundles = [...Object.entries(VENDORS), [SHARP_WASM, 'sharp-wasm']];
  const results = await Promise.all(bundles.map(([specifier, name]) => buildVendor(options, specifier, name)));
  const sharpBinary = SHARP_WASM.replace(/\.js$/, '.wasm');
  fs.copyFileSync(sharpBinary, path.join('dist/vendor', path.basename(sharpBinary)));
  fs.copyFileSync('node_modules/sql.js/dist/sql-wasm.wasm', 'dist/vendor/sql-wasm.wasm');
  fs.cpSync('node_modules/@picovoice/pvrecorder-node/lib', 'dist/vendor/recorder/lib', {
    recursive: true,
    filter: (source) => !ARM_32.test(source),
  });
  fs.cpSync('node_modules/pdfjs-dist/cmaps', 'dist/vendor/cmaps', { recursive: true });
  return results;
}
