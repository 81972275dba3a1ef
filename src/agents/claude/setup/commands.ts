// Claude Code's own commands, as far as Connect and Doctor use them. None of them calls a model.
import { execFile } from 'node:child_process';
import os from 'node:os';
import { promisify, stripVTControlCharacters } from 'node:util';
import { describeError, PackedInError } from '../../../support/errors';
import { asArray, asRecord, asString, parseJson } from '../../../support/json';
import { maskSecrets } from '../../../support/secrets';
import { compareVersions } from '../../../support/text';
import { describeProgram, type AgentProgram } from '../../shared/program';
import type { Verdict } from '../../shared/setup/connector';
import { PLUGIN_ID } from './plugin';

const TESTED = { oldest: '2.1.196', newest: '2.1.358' };
const TIMEOUT_MS = 60_000;

/** It runs outside any project, whose settings would otherwise have a say. */
async function run(claude: AgentProgram, args: string[], signal?: AbortSignal): Promise<string> {
  const env = { ...process.env, ...claude.env };
  const options = { cwd: os.tmpdir(), env, timeout: TIMEOUT_MS, windowsHide: true, signal };
  const running = promisify(execFile)(claude.program, [...claude.args, ...args], options);
  running.child.stdin?.end();
  return (await running).stdout;
}

/** Throws what Claude Code said if the command fails. */
export async function runCommand(claude: AgentProgram, args: string[], signal?: AbortSignal): Promise<string> {
  try {
    return await run(claude, args, signal);
  } catch (cause) {
    signal?.throwIfAborted();
    const said = stripVTControlCharacters(asString(asRecord(cause).stderr) ?? '').trim() || describeError(cause);
    const message = `\`claude ${args.join(' ')}\` failed: ${maskSecrets(said).text}`;
    throw new PackedInError(message, 'Run it in a terminal to see more.', { cause });
  }
}

/** Why Claude Code does not load the plugin, in its own words where it has any. */
export async function loadFault(claude: AgentProgram, signal?: AbortSignal): Promise<string | undefined> {
  const plugins = asArray(parseJson(await runCommand(claude, ['plugin', 'list', '--json'], signal))).map(asRecord);
  const ours = plugins.find(({ id, scope }) => id === PLUGIN_ID && scope === 'user');
  if (!ours) return 'it is not installed';
  return asString(asArray(ours.errors)[0]) ?? (ours.enabled === false ? 'it is switched off' : undefined);
}

export async function checkVersion(claude: AgentProgram, signal?: AbortSignal): Promise<Verdict> {
  const printed = await run(claude, ['--version'], signal).catch(() => '');
  const version = /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m.exec(printed)?.[1];
  if (!version) {
    const remedy = 'Check that it is the Claude Code program and that it starts in a terminal.';
    return {
      status: 'problem',
      summary: `${describeProgram(claude)} does not answer --version as Claude Code does.`,
      remedy,
    };
  }
  if (compareVersions(version, TESTED.oldest) < 0) {
    const summary = `${describeProgram(claude)} is Claude Code ${version}, and PackedIn connects only to ${TESTED.oldest} and later.`;
    return { status: 'problem', summary, remedy: 'Update it with "claude update", or the way you installed it.' };
  }
  const note =
    compareVersions(version, TESTED.newest) > 0 ? `, newer than the latest that was tested (${TESTED.newest})` : '';
  return { status: 'ok', summary: `${version}${note}.` };
}

export async function checkSignIn(claude: AgentProgram, signal?: AbortSignal): Promise<Verdict> {
  // Signed out, it gives the same report with a failing exit code.
  const printed = await run(claude, ['auth', 'status', '--json'], signal).catch(
    (error: unknown) => asString(asRecord(error).stdout) ?? '',
  );
  const { loggedIn, authMethod } = asRecord(parseJson(printed));
  if (loggedIn === true) {
    const means = { api_key: ' with an API key', 'claude.ai': ' with an account' }[asString(authMethod) ?? ''];
    return { status: 'ok', summary: `Signed in${means ?? ''}.` };
  }
  if (loggedIn === false)
    return { status: 'problem', summary: 'Claude Code is not signed in.', remedy: 'Run "claude auth login".' };
  return {
    status: 'warning',
    summary: 'Claude Code did not say whether it is signed in.',
    remedy: 'Run "claude auth status" to see.',
  };
}
