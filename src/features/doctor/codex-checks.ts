import { codexVersion } from '../../agents/codex/app-server/abilities';
import { AppServer } from '../../agents/codex/app-server/client';
import type { Config } from '../../agents/codex/app-server/protocol';
import { locateCodex, type CodexProgram } from '../../agents/codex/locate';
import { UPDATE_CODEX } from '../../agents/codex/setup/releases';
import { compareVersions } from '../../support/text';
import { check, failure, type Finding, type Verdict } from './finding';

const TESTED = { oldest: '0.144.6', newest: '0.177.3' };

/** Codex, its version and its sign-in. Each is checked only if the one before allows it. No model is called. */
export async function checkCodex(codexPath: string | undefined, signal?: AbortSignal): Promise<Finding[]> {
  let codex: CodexProgram;
  try {
    codex = await locateCodex(codexPath);
  } catch (error) {
    return [failure('codex', error)];
  }
  const found: Finding = {
    id: 'codex',
    status: 'ok',
    summary: `${codex.path}${codex.namedBy ? `, as ${codex.namedBy} says` : ''}.`,
  };
  const version = await check('version', () => checkVersion(codex, signal));
  if (version.status === 'problem') return [found, version];
  return [found, version, await check('sign-in', () => checkSignIn(codex, signal))];
}

async function checkVersion(codex: CodexProgram, signal?: AbortSignal): Promise<Verdict> {
  const version = await codexVersion(codex, signal);
  if (!version) {
    const remedy = 'Check that it is the Codex program and that it starts in a terminal.';
    return { status: 'problem', summary: `${codex.path} does not answer --version as Codex does.`, remedy };
  }
  if (compareVersions(version, TESTED.oldest) < 0) {
    const summary = `${version} is older than ${TESTED.oldest}, the oldest that handoffs are tested with.`;
    return { status: 'warning', summary, remedy: UPDATE_CODEX };
  }
  const note =
    compareVersions(version, TESTED.newest) > 0 ? `, newer than the latest that was tested (${TESTED.newest})` : '';
  return { status: 'ok', summary: `${version}${note}.` };
}

async function checkSignIn(codex: CodexProgram, signal?: AbortSignal): Promise<Verdict> {
  const server = await AppServer.start(codex, { signal });
  try {
    const { account, requiresOpenaiAuth } = await server.request('account/read', { refreshToken: false });
    if (!requiresOpenaiAuth) return checkProviderKey(await server.readConfig());
    if (!account) return { status: 'problem', summary: 'Codex is not signed in.', remedy: 'Run "codex login".' };
    return {
      status: 'ok',
      summary: `Signed in with ${account.type === 'apiKey' ? 'an API key' : 'an account'}.`,
    };
  } finally {
    await server.close();
  }
}

/** An editor that was started from the desktop often lacks the variables that the user's shell has. */
function checkProviderKey(config: Config): Verdict {
  const provider = config.model_provider ?? '';
  const variable = config.model_providers?.[provider]?.env_key;
  if (!variable) return { status: 'ok', summary: `The provider "${provider}" needs no sign-in.` };
  if (process.env[variable]) return { status: 'ok', summary: `The provider "${provider}" has its key in ${variable}.` };
  return {
    status: 'problem',
    summary: `The provider "${provider}" takes its key from ${variable}, which is not set here.`,
    remedy: "Set it in your shell's profile, then start the editor or the terminal again.",
  };
}
