// Starts the hook's bundle from V8's code cache. The agent waits for each hook, and would wait for it to be compiled too.
import fs from 'node:fs';
import { wrap } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';
import { writeFileAtomically } from '../../support/files';

type ModuleBody = (...context: [unknown, NodeJS.Require, NodeJS.Module, string, string]) => void;

const filename = path.join(__dirname, 'hook-code.js');
/** The launcher runs only a copy in the store, and each build has its own. */
const cacheFile = path.join(__dirname, `hook-code.${process.versions.v8}.cache`);

const cachedData = fs.existsSync(cacheFile) ? fs.readFileSync(cacheFile) : undefined;
const script = new vm.Script(wrap(fs.readFileSync(filename, 'utf8')), { filename, cachedData });
if (!cachedData || script.cachedDataRejected) {
  // By then it also holds the functions that ran. Where it cannot be saved, hooks are only slower.
  process.once(
    'beforeExit',
    () => void writeFileAtomically(cacheFile, script.createCachedData()).catch(() => undefined),
  );
}
(script.runInThisContext() as ModuleBody)(exports, require, module, filename, __dirname);
