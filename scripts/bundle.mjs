// Bundles the command line, the extension, its workers and its webviews into dist/.
import { build, transform } from 'esbuild';
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { useVendors } from './bundle-vendors.mjs';
import { hashSources, STAMP } from './fresh-build.mjs';
import { writeNotices } from './notices.mjs';
import { root } from './run.mjs';
import { cachedVendors } from './vendor-cache.mjs';

process.chdir(root);

const NODE_BUNDLE = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  metafile: true,
  logLevel: 'warning',
  mainFields: ['module', 'main'],
  // zod probes this global, which VS Code's extension host answers with an error in the log.
  define: { navigator: 'undefined' },
  // `await import()` becomes a deferred `require`, which every extension host can load.
  supported: { 'dynamic-import': false },
};

/** `library.worker.ts` becomes `dist/library.worker.js`: a worker thread or a child process starts from it. */
function sideEntries(pattern, ignore = []) {
  return globSync(pattern, { ignore }).map((file) => ({ in: file, out: path.basename(file, '.ts') }));
}

const EDITOR_WORKERS = 'src/front/extension/**/*.worker.ts';

const webviewEntries = globSync('webview-ui/*/main.{ts,tsx}').map((file) => ({
  in: file,
  out: path.basename(path.dirname(file)),
}));

/** esbuild splits only ES modules, which the extension host cannot load, so each is then turned into CommonJS. */
async function buildSplit({ supported, sourcemap, ...options }) {
  const result = await build({
    ...options,
    format: 'esm',
    splitting: true,
    sourcemap: sourcemap && 'inline',
    write: false,
  });
  fs.mkdirSync('dist', { recursive: true });
  const asCommonJs = {
    format: 'cjs',
    minify: true,
    target: options.target,
    supported,
    sourcemap: sourcemap && 'inline',
  };
  for (const file of result.outputFiles) fs.writeFileSync(file.path, (await transform(file.text, asCommonJs)).code);
  return result;
}

/**
 * An agent waits for these to start, and Node parses all of a bundle. So of the parts that an agent's
 * index loads on first use it holds only those that are `needed`: no connector, and no driver of threads.
 */
function buildForAgents(options, name, needed, out = name) {
  const onlyNeededParts = {
    name: 'only-needed-parts',
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\.?\// }, ({ kind, importer, path: part }) => {
        const isPart = kind === 'dynamic-import' && /agents[\\/]\w+[\\/]index\.ts$/.test(importer);
        return isPart && !needed.test(part) ? { path: `./left-out-of-${name}/${part}`, external: true } : undefined;
      });
    },
  };
  return build({
    ...options,
    entryPoints: [{ in: `src/front/${name}/main.ts`, out }],
    plugins: [onlyNeededParts, ...options.plugins],
  });
}

// Taken first, so that a file that is saved during the build leaves it stale.
const sourcesHash = hashSources();
const ownCode = {
  ...NODE_BUNDLE,
  external: ['vscode'],
  define: { ...NODE_BUNDLE.define, 'process.env.PACKEDIN_SOURCE_HASH': JSON.stringify(sourcesHash) },
  sourcemap: Boolean(process.env.PACKEDIN_SOURCE_MAPS),
  plugins: [useVendors],
  minify: true,
};
fs.rmSync('dist', { recursive: true, force: true });
const [vendorInputs, ...results] = await Promise.all([
  cachedVendors(NODE_BUNDLE),
  build({
    ...ownCode,
    entryPoints: [
      { in: 'src/front/cli/main.ts', out: 'cli' },
      { in: 'src/front/hook/start.ts', out: 'hook' },
      ...sideEntries('src/**/*.{worker,child}.ts', [EDITOR_WORKERS]),
    ],
  }),
  buildForAgents(ownCode, 'hook', /\/reader$/, 'hook-code'),
  buildForAgents(ownCode, 'mcp', /\/reader$|\/limits\//),
  // The host compiles a file in one go, on the thread that all extensions share, so each feature is a file of its own.
  buildSplit({
    ...ownCode,
    entryPoints: [{ in: 'src/front/extension/main.ts', out: 'extension' }],
    chunkNames: 'extension.[hash]',
  }),
  // The workers have most of their code in common, which then ships once.
  buildSplit({ ...ownCode, entryPoints: sideEntries(EDITOR_WORKERS), chunkNames: 'extension.worker.[hash]' }),
  build({
    entryPoints: webviewEntries,
    bundle: true,
    minify: true,
    target: 'es2022',
    outdir: 'dist/webview',
    loader: { '.ttf': 'file' },
    metafile: true,
    logLevel: 'warning',
  }),
]);
fs.chmodSync('dist/cli.js', 0o755);
writeNotices(
  [...vendorInputs, ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs))],
  'dist/THIRD-PARTY-NOTICES.txt',
);
fs.writeFileSync(STAMP, sourcesHash);
