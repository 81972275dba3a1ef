// How a request leaves this machine: through the proxy that the editor or the usual variables name, or directly.
import type { LookupFunction } from 'node:net';
import type { Dispatcher } from 'undici';
import { PackedInError } from './errors';

/** A proxy's own loopback is not ours, and a local server's key or pages are none of its business. */
const THIS_MACHINE = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$/;

/** The editor's `http.proxy` and `http.noProxy`. */
export interface EditorProxy {
  proxy?: string;
  noProxy?: string[];
}

let editor: EditorProxy = {};

/** VS Code applies its settings to its own thread alone, so a worker is told them before it connects. */
export function useEditorProxy(settings: EditorProxy): void {
  editor = settings;
}

/** The caller destroys it. `lookup` serves direct connections only, since a proxy resolves names itself. */
export async function dispatcherFor(url: URL, lookup?: LookupFunction): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  const connect = lookup && { lookup };
  if (THIS_MACHINE.test(url.hostname)) return new Agent({ connect });
  const proxy = proxyFor(url);
  const noProxy = [variable('no_proxy'), ...(editor.noProxy ?? [])].filter(Boolean).join(',');
  // Company proxies commonly refuse to tunnel to any port but 443.
  return new EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, noProxy, connect, proxyTunnel: false });
}

/** Empty for none. The address is never quoted in an error, because it may hold a password. */
function proxyFor({ protocol }: URL): string {
  const names = [...(protocol === 'https:' ? ['https_proxy'] : []), 'http_proxy', 'all_proxy'];
  const given = [editor.proxy?.trim(), ...names.map(variable)].find(Boolean);
  if (!given) return '';
  const address = given.includes('://') ? given : `http://${given}`;
  if (URL.canParse(address) && /^(?:https?|socks5?):/i.test(address)) return address;
  throw new PackedInError(
    "The proxy's address is not valid.",
    "Give one such as http://proxy.example.com:8080 in HTTPS_PROXY, HTTP_PROXY or the editor's http.proxy.",
  );
}

function variable(name: string): string | undefined {
  return [process.env[name], process.env[name.toUpperCase()]].map((value) => value?.trim()).find(Boolean);
}
