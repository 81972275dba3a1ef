// `npm run bench` and `npm run bench:live`: builds, then runs the script that is named, with its arguments.
import { installPackages, runNode } from './run.mjs';
import { installTestTools } from './test-tools.mjs';

const scriptAndArguments = process.argv.slice(2);
installPackages();
runNode('scripts/bundle.mjs');
if (scriptAndArguments.includes('editor')) {
  installTestTools();
  runNode('scripts/package.mjs');
}
runNode('node_modules/tsx/dist/cli.mjs', ...scriptAndArguments);
