// `npm run reference`: writes docs/reference.md from the code. A test fails when the page is out of date.
import fs from 'node:fs';
import path from 'node:path';
import { format, resolveConfig } from 'prettier';
import manifest from '../package.json';
import { createProgram } from '../src/front/cli/program';
import { startServer } from '../test/harness/agent';

export const REFERENCE_PAGE = path.resolve(__dirname, '../docs/reference.md');

const ENVIRONMENT = [
  ['`CODEX_HOME`, `CLAUDE_CONFIG_DIR`', "Each agent's home"],
  ['`PACKEDIN_HOME`', 'The [store](formats.md), by default `~/.packedin`'],
  ['`PACKEDIN_CODEX`, `PACKEDIN_CLAUDE`', "Each agent's program, or `none`"],
  ['`PACKEDIN_MODEL_TIMEOUT`', 'Seconds to wait for the model in a handoff, by default 300'],
  ['`OPENAI_API_KEY`, `OPENAI_BASE_URL`', 'For transcription'],
];

export async function describeProduct() {
  const page = `# Reference

<!-- Written by \`npm run reference\`. Change the code, and not this page. -->

Commands, flags, JSON fields, tools, command ids and settings keep working in later releases. Wording may change.

## Command line

\`packedin COMMAND --help\` explains each flag. All but \`mcp\` and \`hook\` take \`--json\`. A session is a log's path,
or a thread's id or its start, and by default the current folder's newest.
The exit code is 0 for success, 1 for a failure and 2 for a wrong call.

${commandLines(createProgram()).join('\n')}

## The agent's tools

${table(['Tool', 'Inputs'], await toolRows())}

## Settings

Each starts with \`packedin.\`, and the editor's settings page explains it.

${table(['Setting', 'Default', 'Values'], settingRows())}

## Editor commands

${paletteTitles().join(', ')}.

## Environment

${table(['Variable', 'Meaning'], ENVIRONMENT)}
`;
  return format(page, { ...(await resolveConfig(REFERENCE_PAGE)), filepath: REFERENCE_PAGE });
}

function commandLines(parent, path = '') {
  return parent.commands.flatMap((command) => {
    const name = path + command.name();
    if (command.commands.length > 0) return commandLines(command, `${name} `);
    const flags = command.options
      .filter(({ hidden, long }) => !hidden && long !== '--json')
      .map(({ long }) => `[${long}]`);
    const usage = [name, ...command.registeredArguments.map(argumentName), ...flags].join(' ');
    return `- ${code(usage)}: ${command.description().split('\n')[0]}`;
  });
}

function argumentName(argument) {
  const name = argument.name().toUpperCase() + (argument.variadic ? '...' : '');
  return argument.required ? name : `[${name}]`;
}

async function toolRows() {
  const server = await startServer();
  const { tools } = await server.client.listTools().finally(server.close);
  return tools.map(({ name, inputSchema }) => [
    code(name),
    Object.keys(inputSchema.properties ?? {})
      .map(code)
      .join(' '),
  ]);
}

function settingRows() {
  const settings = manifest.contributes.configuration.flatMap(({ properties }) => Object.entries(properties));
  return settings.map(([name, setting]) => [
    code(name.replace('packedin.', '')),
    setting.default === '' ? '' : code(setting.default),
    (setting.enum ?? setting.examples ?? []).map(code).join(' '),
  ]);
}

function paletteTitles() {
  const { commands, menus } = manifest.contributes;
  const hidden = menus.commandPalette.filter(({ when }) => when === 'false').map(({ command }) => command);
  return commands.filter(({ command }) => !hidden.includes(command)).map(({ title }) => title.replace(/\.{3}$/, ''));
}

const code = (text) => `\`${text}\``;

function table(headings, rows) {
  const lines = [headings, headings.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`).join('\n');
}

if (require.main === module) describeProduct().then((page) => fs.writeFileSync(REFERENCE_PAGE, page));
