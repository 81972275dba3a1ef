import type { ThreadLimits } from '../../../core/history/model';
import { CODEX_PROFILE } from '../models';
import { PROBE_TIMEOUT_MS, readFinding, tryEndpoint } from '../../shared/limits/image-support';
import type { Inquiry, LimitedThread, Limits } from '../../shared/limits/thread-limits';
import { abilitiesIn, readCatalogue } from '../app-server/abilities';
import { AppServer } from '../app-server/client';
import { locateCodex } from '../locate';
import { compactionTokens } from '../rollouts/status';
import { compactedAtLimit } from './compaction-cause';
import { type PossibleConfig, readPossibleConfigs, rememberFolderConfig } from './config';
import { endpointOf } from './endpoint';
import { probeImages } from './image-support';

/** The limit of every model in Codex's catalogue but the oldest. */
const USUAL_OUTPUT_TOKENS = 10_000;
const CONFIG_TIMEOUT_MS = 10_000;
/** A Codex that starts with these on fetches their catalogues. */
const NO_DOWNLOADS = ['plugins', 'remote_plugin', 'apps'].flatMap((feature) => ['-c', `features.${feature}=false`]);

export const limits: Limits = { read, compactedAtLimit };

async function read(thread: LimitedThread, { asks, asksAboutModel }: Inquiry): Promise<ThreadLimits> {
  const { cwd, provider, model = '' } = thread.settings;
  const listing = asksAboutModel
    ? locateCodex()
        .then(readCatalogue)
        .catch(() => undefined)
    : undefined;
  // Where Codex does not answer, its files do.
  if (asks) await rememberFolderConfig(cwd, () => askForConfig(cwd)).catch(() => undefined);
  const possible = await readPossibleConfigs({ path: thread.meta.path, cwd, provider });
  const configs = possible.map(({ config }) => config);
  const endpoints = configs.map((config) => endpointOf(config, provider));
  const untrusted = endpoints.filter(({ isOpenAi }) => !isOpenAi);
  const catalogue = await listing;
  const abilities = catalogue && abilitiesIn(catalogue, model);
  const mayTakePages = abilities?.takesFullSizeImages !== false;
  // Nothing is sent to an address that the thread may not be using.
  if (asks && mayTakePages && untrusted.length > 0 && new Set(endpoints.map(({ key }) => key)).size === 1)
    await probeEndpoint(thread, possible[0]);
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

function probeEndpoint({ settings }: LimitedThread, { config, added }: PossibleConfig): Promise<void> {
  const { cwd, provider, model = '' } = settings;
  const route = { openai_base_url: added.openai_base_url, model_providers: added.model_providers };
  return tryEndpoint(endpointOf(config, provider).key, model, (onAsked) =>
    withCodex(PROBE_TIMEOUT_MS, (server) => probeImages(server, { cwd, provider, model, config: route }, onAsked)),
  );
}

async function withCodex<Result>(timeoutMs: number, use: (server: AppServer) => Promise<Result>): Promise<Result> {
  const codex = await locateCodex();
  const signal = AbortSignal.timeout(timeoutMs);
  const server = await AppServer.start({ ...codex, args: [...codex.args, ...NO_DOWNLOADS] }, { signal });
  return use(server).finally(() => server.close());
}
