import { BUILT_IN_PROVIDER, type LimitingConfig } from './config';

const OPENAI_URL = 'https://api.openai.com/v1';
const OPENAI_HOSTS = /^https:\/\/(?:api\.openai\.com|chatgpt\.com)(?:\/|$)/;
/** The parts of an address by which Codex knows Azure. */
const AZURE = /(?:openai|cognitiveservices|aoai)\.azure\.|azure-api\.|azurefd\.|windows\.net\/openai/i;

/** What serves a provider. Its name does not say: with `openai_base_url`, anything is called OpenAI. */
export interface Endpoint {
  /** Its address, or the provider's name where Codex has the address built in. */
  key: string;
  isOpenAi: boolean;
  compactsRemotely: boolean;
}

export function endpointOf(config: LimitingConfig, provider = BUILT_IN_PROVIDER): Endpoint {
  const { name = '', base_url: url } =
    provider === BUILT_IN_PROVIDER
      ? { name: 'OpenAI', base_url: config.openai_base_url || OPENAI_URL }
      : (config.model_providers?.[provider] ?? {});
  return {
    key: url ?? provider,
    isOpenAi: OPENAI_HOSTS.test(url ?? ''),
    compactsRemotely: name === 'OpenAI' || name.toLowerCase() === 'azure' || AZURE.test(url ?? ''),
  };
}
