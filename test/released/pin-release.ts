// Pins a release: `npx tsx test/released/pin-release.ts CHECKOUT`, where CHECKOUT is that release, built.
// It writes test/released/VERSION, which is never edited afterwards. The surface.json of the release before is deleted.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { globSync } from 'tinyglobby';
import { sha256 } from '../../src/support/hash';
import { startServer, writeFiles } from '../harness/agent';
import { cliJson, runCli } from '../harness/cli';
import { startCodex } from '../harness/codex';
import { rollout } from '../harness/rollout-builder';
import { readingModel, takeChecks } from '../harness/stand-in-reader';
import { addOfflineConfig, callForJson, JSON_CALLS } from './json-calls';
import { commitSources, emptyMachine, saveMachine, THREAD_ID } from './machine';
import { describeCommand, describeManifest, describeTools, fieldFacts } from './surface';
import { eventually } from '../harness/eventually';

const checkout = path.resolve(process.argv[2]);
const program = path.join(checkout, 'dist/cli.js');

const RESTORED_THREAD_ID = '019b0000-0000-7000-8000-000000000002';
const USERS_CONFIG = '# My own server.\n[mcp_servers.notes]\ncommand = "true"\nenabled = false\n';
const USERS_HOOKS = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } };

/** The copy of the program is too large to keep, a cache is of no use to another build, and Codex's databases are not PackedIn's. */
const SAVED = [
  'store/**',
  '!store/{runtime,histories}/**',
  'codex/{config.toml,hooks.json}',
  'codex/sessions/**',
  'shop/**',
  '!shop/.git/**',
  'outside/**',
];

async function main() {
  const { version } = JSON.parse(fs.readFileSync(path.join(checkout, 'package.json'), 'utf8'));
  const folder = path.join(__dirname, version);
  if (fs.existsSync(folder)) throw new Error(`${version} is pinned already.`);
  const write = (name, value) => fs.writeFileSync(path.join(folder, name), `${JSON.stringify(value, null, 2)}\n`);

  const { machine, stored } = await useTheRelease();
  saveMachine(machine, SAVED, path.join(folder, 'machine'));
  write('stored.json', stored);

  const json = {};
  for (const [name, args] of Object.entries(JSON_CALLS)) {
    const facts = fieldFacts(await callForJson(version, args(stored), program));
    // A field with a type needs no second line to say that it is there.
    json[name] = facts.filter((fact) => !facts.some((other) => other.startsWith(`${fact}: `)));
  }
  write('surface.json', {
    commands: await allCommands('packedin'),
    tools: await describeTools(program),
    ...describeManifest(checkout),
    json,
  });
}

async function allCommands(command) {
  const { facts, subcommands } = await describeCommand(command, program);
  const commands = { [command]: facts };
  for (const subcommand of subcommands) Object.assign(commands, await allCommands(subcommand));
  return commands;
}

/** Does what a user would, and gives the ids of what that stored. */
async function useTheRelease() {
  const codex = await startCodex();
  codex.standIn.handle(readingModel());
  const machine = emptyMachine();
  const packedin = (...args) => cliJson(args, { cwd: machine.project, program });
  writeUsersFiles(machine);
  const sessionPath = session(machine.project).writeToHome();

  const memory = await fillMemory(machine, packedin);
  await packedin('library', 'add', 'billing', 'docs/refunds.md', machine.outside);
  await pin(sessionPath);
  await hook('PreCompact', sessionPath);
  await eventually(() => fs.statSync(path.join(machine.store, 'compactions', THREAD_ID, 'pages.json')));
  await actAsAgent(machine);

  addOfflineConfig(codex, machine);
  await packedin('calibrate', THREAD_ID, '--yes');
  const { packId, threadId: successorId } = await packedin('continue', THREAD_ID, '--no-launch', '--yes').finally(
    codex.stop,
  );
  removeCodexsInstructions(globSync(`**/*${successorId}.jsonl`, { cwd: machine.codexHome, absolute: true })[0]);
  writeFiles(machine.codexHome, { 'config.toml': USERS_CONFIG, 'hooks.json': JSON.stringify(USERS_HOOKS, null, 2) });
  await packedin('setup', '--restore', 'full');
  const restore = await restoreAnotherThread(machine, packedin);
  await packedin('setup', '--projects', machine.root);
  const records = (await packedin('memory', 'list')).map(({ id, kind, text }) => ({ id, kind, text }));
  const events = await packedin('recall', 'a1-a1000', '--pack', packId, '--limit', '1000');
  return {
    machine,
    stored: {
      packId,
      successorId,
      restore,
      memory,
      usersConfig: USERS_CONFIG,
      usersHooks: USERS_HOOKS,
      events: events.map(({ address, kind, text }) => ({ address, kind, text })),
      records,
    },
  };
}

function writeUsersFiles({ project, codexHome, outside }) {
  writeFiles(project, {
    'src/invoice.ts': 'export const total = (cents: number) => Math.round(cents);\n',
    'src/tax.ts': 'export const rate = 0.19;\n',
    'docs/refunds.md': '# Refunds\n\n## Window\n\nThe refund window is 45 days from delivery.\n',
  });
  commitSources(project);
  writeFiles(path.dirname(outside), {
    [path.basename(outside)]: '# Tariffs\n\nThe customs tariff on teapots is 7 percent.\n',
  });
  writeFiles(codexHome, { 'config.toml': USERS_CONFIG });
}

function hook(event, sessionPath, fields = {}) {
  const input = JSON.stringify({ hook_event_name: event, transcript_path: sessionPath, ...fields });
  return runCli(['hook'], { program, input });
}

/** Plays the agent's part in one whole round, and gives the record that it left. */
async function restoreAnotherThread(machine, packedin) {
  const writer = session(machine.project, RESTORED_THREAD_ID);
  await hook('PreCompact', writer.writeToHome(), { trigger: 'manual' });
  await hook('SessionStart', writer.compact().count(20_000).writeToHome(), { source: 'compact' });
  const server = await startServer(machine.project, program);
  const { content } = await server.call(RESTORED_THREAD_ID, 'restore', { shows_images: true });
  const pages = content.flatMap(({ data }) => (data ? Buffer.from(data, 'base64') : []));
  await server.text(RESTORED_THREAD_ID, 'confirm', takeChecks(pages, content[0].text));
  await server.close();
  return (await packedin('status', RESTORED_THREAD_ID)).restore;
}

function session(cwd, threadId = THREAD_ID) {
  const log = Array.from(
    { length: 260 },
    (_, index) => `batch ${sha256(`${index}`).slice(0, 6)} settled against the clearing account\n`,
  );
  return rollout({ cwd, threadId, model: 'gpt-5.6-sol', meta: { model_provider: 'stand-in' } })
    .user('Fix the invoice rounding. Never edit the migrations folder.')
    .command('cat src/tax.ts', 'export const rate = 0.19;\n')
    .command(
      'npm test',
      'AssertionError: expected 10.01 to equal 10.02\n    at test/invoice.test.ts:12:5\n1 failing',
      1,
    )
    .say('I ruled out the tax table as the cause.')
    .patch(
      '*** Update File: src/invoice.ts\n@@\n-export const total = (cents: number) => Math.floor(cents);\n+export const total = (cents: number) => Math.round(cents);',
    )
    .command('npm test', '12 passing')
    .answer('Totals are right again. I chose half-up rounding in src/invoice.ts because the ledger does the same.')
    .user('Read the settlement log. Always run the linter before you commit.')
    .command('cat settlement.log', log.join(''))
    .answer('Every batch settled.')
    .user('Is the café ready to ship? 请确认。')
    .answer('It is.')
    .count(200_000);
}

async function fillMemory(machine, packedin) {
  await packedin('memory', 'learn');
  const learned = await packedin('memory', 'list');
  const idOf = (kind, words) => learned.find((record) => record.kind === kind && record.text.includes(words)).id;
  const ids = {
    inferredRule: idOf('rule', 'migrations'),
    pinnedRule: idOf('rule', 'linter'),
    edited: (await packedin('memory', 'add', 'We round half-up.', '--kind', 'decision')).id,
    forgotten: (await packedin('memory', 'add', 'I ruled out the tax table.', '--kind', 'dead-end')).id,
    added: (await packedin('memory', 'add', 'Amounts in src/invoice.ts are whole cents.', '--kind', 'rule')).id,
    addedAlways: (await packedin('memory', 'add', 'Write British English.', '--kind', 'preference', '--always')).id,
  };
  // Only the editor edits and pins.
  const { editRecord } = await releasedModule('memory/remember.ts');
  const project = await (await releasedModule('memory/project.ts')).locateProject(machine.project);
  await editRecord(project, ids.edited, { text: 'We round half-up in src/invoice.ts, as the auditors asked.' });
  await editRecord(project, ids.pinnedRule, { always: true });
  await packedin('memory', 'forget', ids.forgotten);
  await packedin('memory', 'settings', '--first-prompt', 'on', '--lean', 'brief');
  return ids;
}

async function pin(sessionPath) {
  const { addPin } = await releasedModule('{pack,core/*}/pins.ts');
  const { events } = await (await releasedModule('{session,rollouts}/read.ts')).readSession(sessionPath);
  await addPin(THREAD_ID, 'The staging ledger is LEDGER-7741.');
  await addPin(
    THREAD_ID,
    events.find(({ text }) => text.includes('AssertionError')),
  );
}

async function actAsAgent(machine) {
  const server = await startServer(machine.project, program);
  await server.text(THREAD_ID, 'remember', {
    kind: 'decision',
    text: 'The rate stays in src/tax.ts because two services read it.',
  });
  await server.text(THREAD_ID, 'checkpoint', {
    reason: 'The context is nearly full',
    done: 'Rounding is mended',
    in_progress: 'Reading the settlement log',
    next: 'Add a test for credit notes',
    confirmed_facts: 'The ledger rounds half-up',
    rejected_ideas: 'Rounding in the tax table',
    scope_limits: 'No change to the schema',
    remaining_tests: 'The export suite',
  });
  await server.close();
}

/** Codex's instructions to its model are long, are not ours, and describe the machine. */
function removeCodexsInstructions(file) {
  const records = fs
    .readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const { type, payload } of records) {
    if (type === 'session_meta') payload.base_instructions = { text: 'Left out.' };
    if (type === 'world_state') payload.state = {};
    if (type === 'response_item' && payload.tools) payload.tools = [];
    else if (payload.role === 'developer') payload.content = [{ type: 'input_text', text: 'Left out.' }];
  }
  fs.writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

function releasedModule(name) {
  return import(pathToFileURL(globSync(`src/**/${name}`, { cwd: checkout, absolute: true })[0]).href);
}

void main();
