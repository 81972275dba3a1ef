// `npm run bench -- [NAME...]`: runs the offline benchmarks and prints one table. docs/benchmarks.md has the methods.
import fs from 'node:fs';
import os from 'node:os';
import { SHARED } from '../test/harness/corpus';
import { useFreshHomes } from '../test/harness/isolate';

const BY_DEFAULT = ['render', 'pack', 'history', 'hindsight', 'secrets'];
/** These take minutes each, and the editor's needs Linux, so they run only when they are named. */
const ON_REQUEST = ['agents', 'recall', 'memory', 'library', 'restore', 'hook', 'editor', 'fuzz'];

async function main(names) {
  const known = [...BY_DEFAULT, ...ON_REQUEST];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}.`);
  // Either can add a fifth of a second to each start of Node, which would flatter every ratio to that start.
  for (const name of ['NODE_EXTRA_CA_CERTS', 'NODE_OPTIONS']) delete process.env[name];
  const rows = [];
  for (const name of names.length > 0 ? names : BY_DEFAULT) {
    console.error(`Measuring: ${name}`);
    useFreshHomes();
    const { measure } = await import(`./${name}.bench.ts`);
    rows.push(...(await measure()));
  }
  console.log(`\n${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${os.type()}, Node ${process.version}`);
  if (!fs.existsSync(SHARED)) console.log('../shared is not there, so the sample session stands in for real ones.');
  console.log(`\n${formatTable(rows)}`);
}

function formatTable(rows) {
  const cells = rows.map(({ measure, result, target }) => [measure, String(result), target === 'none' ? '' : target]);
  const table = [['Measure', 'Result', 'Target'], ['---', '---', '---'], ...cells];
  const widths = [0, 1, 2].map((column) => Math.max(...table.map((row) => row[column].length)));
  return table.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n');
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
