// `npm test`: installs what the tests need, then checks format, lint and types, and runs every test.
import { installPackages, runNode } from './run.mjs';

installPackages();
const { installTestTools } = await import('./test-tools.mjs');
installTestTools();
runNode('node_modules/prettier/bin/prettier.cjs', '--check', '.');
runNode('node_modules/eslint/bin/eslint.js', '.');
runNode('node_modules/typescript/bin/tsc');
runNode('node_modules/typescript/bin/tsc', '--project', 'webview-ui');
runNode('scripts/bundle.mjs');
runNode('scripts/package.mjs');
runNode('node_modules/mocha/bin/mocha.js', 'test/**/*.test.ts');
