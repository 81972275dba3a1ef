import { setTimeout as sleep } from 'node:timers/promises';
import type { Session, ThreadLimits } from '../../../core/history/model';
import { CODEX_PROFILE } from '../models';
import { abilitiesIn, type Catalogue } from '../app-server/abilities';
import { AppServer } from '../app-server/client';
import { locateCodex } from '../locate';
import { compactionTokens } from '../rollouts/status';
import { type PossibleConfig, readPossibleConfigs, rememberFolderConfig } from './config';
import { endpointOf } from './endpoint';
import { probeImages, readFinding, saveFinding } from './image-support';

/** The limit of every model in Codex's catalogue but the oldest. */
const USUAL_OUTPUT_TOKENS = 10_000;
const CONFIG_TIMEOUT_MS = 10_000;
/** Less than a compaction takes. A later answer is kept for the next restore. */
const PROBE_PATIENCE_MS = 8000;
const PROBE_TIMEOUT_MS = 90_000;
/** A Codex that starts with these on fetches their catalogues. */
const NO_DOWNLOADS = ['plugins', 'remote_plugin', 'apps'].flatMap((feature) => ['-c', `features.${feature}=false`]);

type Thread = Pick<Session, 'meta' | 'settings' | 'windowTokens'>;

export interface Inquiry {
  /** Asks Codex for its settings, and tries an endpoint that is not known. Without this no process is started. */
  asks?: boolean;
  catalogue?: Catalogue;
}

/** What a thread can be sent. Where its settings are in doubt, the answer is safe under each of them. */
export async function readThreadLimits(thread: Thread, { asks, catalogue }: Inquiry = {}): Promise<ThreadLimits> {
  const { cwd, provider, model = '' } = thread.settings;
  // Where Codex does not answer, its files do.
  if (asks) await rememberFolderConfig(cwd, () => askForConfig(cwd)).catch(() => undefined);
  const possible = await readPossibleConfigs({ path: thread.meta.path, cwd, provider });
  const configs = possible.map(({ config }) => config);
  const endpoints = configs.map((config) => endpointOf(config, provider));
  const untrusted = endpoints.filter(({ isOpenAi }) => !isOpenAi);
  const abilities = catalogue && abilitiesIn(catalogue, model);
  const mayTakePages = abilities?.takesFullSizeImages !== false;
  // Nothing is sent to an address that the thread may not be using.
  if (asks && mayTakePages && untrusted.length > 0 && new Set(endpoints.map(({ key }) => key)).size === 1)
    await tryEndpoint(thread, possible[0]);
  const findings = await Promise.all(untrusted.map(({ key }) => readFinding(key, model)));
  const takesImages = findings.every((finding) => finding?.takesImages);
  return {
    takesImages,
    takesPages: takesImages && mayTakePages,
    toolResultTokens: Math.min(
      USUAL_OUTPUT_TOKENS,
      abilities?.toolOutputTokens ?? Infinity,
      ...configs.map((config) => config.tool_output_token_limit ?? Infinity),
    ),
    compactionTokens: compactionTokens(thread.windowTokens ?? CODEX_PROFILE.usualWindowTokens, possible[0].config),
    keepsUserImages:
      endpoints.every(({ compactsRemotely }) => compactsRemotely) && !possible[0].config.features?.token_budget,
  };
}

function askForConfig(cwd: string | undefined): Promise<unknown> {
  return withCodex(CONFIG_TIMEOUT_MS, (server) => server.readConfig(cwd));
}

/** Returns when the endpoint is known, or has kept us waiting too long. */
async function tryEndpoint({ settings }: Thread, { config, added }: PossibleConfig): Promise<void> {
  const { cwd, provider, model = '' } = settings;
  const { key } = endpointOf(config, provider);
  if ((await readFinding(key, model))?.isFresh) return;
  const route = { openai_base_url: added.openai_base_url, model_providers: added.model_providers };
  await new Promise<void>((stopWaiting) => {
    const onAsked = () => void sleep(PROBE_PATIENCE_MS, undefined, { ref: false }).then(stopWaiting);
    withCodex(PROBE_TIMEOUT_MS, async (server) => {
      await saveFinding(key, model, await probeImages(server, { cwd, provider, model, config: route }, onAsked));
      // After any other failure, what was known before stands, and the next restore tries again.
    }).then(stopWaiting, () => stopWaiting());
  });
}

async function withCodex<Result>(timeoutMs: number, use: (server: AppServer) => Promise<Result>): Promise<Result> {
  const codex = await locateCodex();
  const signal = AbortSignal.timeout(timeoutMs);
  const server = await AppServer.start({ ...codex, args: [...codex.args, ...NO_DOWNLOADS] }, { signal });
  return use(server).finally(() => server.close());
}
