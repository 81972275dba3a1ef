// Packages the built extension as packedin.vsix.
import { createVSIX } from '@vscode/vsce';
import path from 'node:path';
import { root } from './run.mjs';

await createVSIX({
  cwd: root,
  packagePath: path.join(root, 'packedin.vsix'),
  // Every library is bundled into dist/.
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
