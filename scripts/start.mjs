// `npm start`: installs, builds, packs a session and makes the extension. It needs no key and calls no model.
import { installPackages, runNode } from './run.mjs';

installPackages();
runNode('scripts/bundle.mjs');
runNode('scripts/package.mjs');
runNode('node_modules/tsx/dist/cli.mjs', 'scripts/first-pack.ts');
console.log('\nThe extension is packedin.vsix. Install it with:\n\n  code --install-extension packedin.vsix\n');
