// Packages the built extension as packedin.vsix.
import { createVSIX } from '@vscode/vsce';
import fs from 'node:fs';
import path from 'node:path';

process.chdir(path.join(import.meta.dirname, '..'));

function merge(target, source) {
  for (const [key, value] of Object.entries(source)) {
    target[key] = Array.isArray(value)
      ? [...(target[key] ?? []), ...value]
      : typeof value === 'object'
        ? merge(target[key] ?? {}, value)
        : value;
  }
  return target;
}

const stage = path.resolve('build/extension');
fs.rmSync(stage, { recursive: true, force: true });
for (const name of ['dist', 'media', 'syntaxes', 'README.md', 'CHANGELOG.md', 'LICENSE', '.vscodeignore']) {
  if (fs.existsSync(name)) fs.cpSync(name, path.join(stage, name), { recursive: true });
}
const parts = fs.readdirSync('contributes').map((name) => path.join('contributes', name));
const manifest = ['package.json', ...parts].map((file) => JSON.parse(fs.readFileSync(file, 'utf8'))).reduce(merge);
fs.writeFileSync(path.join(stage, 'package.json'), JSON.stringify(manifest, null, 2));
await createVSIX({
  cwd: stage,
  packagePath: path.resolve('packedin.vsix'),
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
