// What a test file needs follows from what it imports, directly or not, so there is no list or suffix to forget.
import { build } from 'esbuild';
import fs from 'node:fs';
import path from 'node:path';
import { bundleIfStale, packageIfStale } from './fresh-build.mjs';
import { root } from './run.mjs';
import { editorObstacle, missingPrograms } from './test-tools.mjs';

const onlyOnLinux = (reason) => (process.platform === 'linux' ? undefined : `${reason}, which only Linux has`);

/**
 * From the lightest to the heaviest. A file has the needs of every tier with a sign in the file or in a module that
 * it imports, and belongs to the last of them. `obstacle` says why this system cannot meet a tier's needs.
 */
export const TIERS = {
  unit: { isSign: () => true, obstacle: () => undefined },
  // Real sessions take long to read. Without ../shared these suites say themselves that they were not run.
  corpus: { isSign: (text, file) => file === 'test/harness/corpus.ts', obstacle: () => undefined },
  built: {
    // Source that starts a worker or a child process does so from dist/, even when a test imports it directly.
    isSign: (text) => /['`/]dist['`/]/.test(text),
    obstacle: () => (process.platform === 'win32' ? 'its tests use sh and POSIX paths' : undefined),
  },
  codex: {
    isSign: (text, file) => ['test/harness/codex.ts', 'test/harness/terminal.ts'].includes(file),
    obstacle: () =>
      onlyOnLinux("its tests use util-linux's script and unshare") ?? missingPrograms(['ps', 'script', 'unshare']),
  },
  claude: {
    isSign: (text, file) => file === 'test/harness/claude.ts',
    obstacle: () => (process.platform === 'win32' ? 'its tests use sh and POSIX paths' : undefined),
  },
  tools: {
    isSign: (text, file) => file.startsWith('test/') && /'(espeak-ng|pandoc|pulseaudio)'/.test(text),
    obstacle: () => missingPrograms(['chromium', 'espeak-ng', 'pactl', 'pandoc', 'pulseaudio']),
  },
  packaged: {
    isSign: (text, file) => file.startsWith('test/') && text.includes('packedin.vsix'),
    obstacle: () => undefined,
  },
  editor: {
    isSign: (text, file) => file === 'test/harness/editor.ts',
    obstacle: editorObstacle,
  },
};

/** Gives each file's `needs`, which are names of tiers, and its `tier`. */
export async function classify(testFiles) {
  const { metafile } = await build({
    entryPoints: testFiles,
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    external: ['*.mjs', '*.json'],
    // Splitting spares the bundler from printing each shared module once for every test.
    splitting: true,
    outdir: 'never-written',
    write: false,
    metafile: true,
    logLevel: 'silent',
  });
  const signs = new Map(Object.keys(metafile.inputs).map((file) => [file, signsIn(file)]));
  return testFiles.map((file) => {
    const reached = new Set([path.relative(root, path.resolve(root, file)).replaceAll(path.sep, '/')]);
    for (const module of reached) {
      for (const imported of metafile.inputs[module].imports)
        if (!imported.external && !isAgentsPart(module, imported)) reached.add(imported.path);
    }
    const found = new Set([...reached].flatMap((module) => signs.get(module)));
    if (['packaged', 'codex', 'claude'].some((tier) => found.has(tier))) found.add('built');
    const needs = Object.keys(TIERS).filter((tier) => found.has(tier));
    return { file, needs, tier: needs.at(-1) };
  });
}

/** Reading any log brings in the list of agents, and that alone must not count as using all that an agent can do. */
function isAgentsPart(module, { kind }) {
  return kind === 'dynamic-import' && /^src\/agents\/\w+\/index\.ts$/.test(module);
}

function signsIn(file) {
  // This one only finds the project's root by its dist/ folder, and reads nothing there.
  if (file === 'src/support/locations.ts') return ['unit'];
  const code = fs.readFileSync(path.join(root, file), 'utf8').replace(/^\s*(\/\/|\/?\*).*/gm, '');
  return Object.keys(TIERS).filter((tier) => TIERS[tier].isSign(code, file));
}

/** Builds what these files run, where it is missing or older than its sources. */
export async function buildFor(classified) {
  const needs = classified.flatMap((file) => file.needs);
  if (needs.includes('packaged')) await packageIfStale();
  else if (needs.includes('built')) bundleIfStale();
}
