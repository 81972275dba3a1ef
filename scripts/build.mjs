// `npm run build`, and npm's `prepare` when PackedIn is installed from a git URL.
import fs from 'node:fs';
import path from 'node:path';
import { installPackages, root } from './run.mjs';

// Packages that are there stay, because npm may be running this script at the end of its own install.
if (!fs.existsSync(path.join(root, 'node_modules', 'esbuild'))) installPackages();
await import('./bundle.mjs');
