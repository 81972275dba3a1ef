// What Doctor asks of Codex's program.
import { compareVersions } from '../../../support/text';
import type { Verdict } from '../../shared/setup/connector';
import { codexVersion } from '../app-server/abilities';
import { AppServer } from '../app-server/client';
import type { Config } from '../app-server/protocol';
import type { CodexProgram } from '../locate';
import { UPDATE_CODEX } from './releases';

const TESTED = { oldest: '0.144.6', newest: '0.177.3' };

export async function checkVersion(codex: CodexProgram, signal?: AbortSignal): Promise<Verdict> {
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

export async function checkSignIn(codex: CodexProgram, signal?: AbortSignal): Promise<Verdict> {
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
