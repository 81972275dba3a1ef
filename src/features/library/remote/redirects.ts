import ipaddr from 'ipaddr.js';
import { PackedInError } from '../../../support/errors';

const LOCAL_NAME = /^[^.]+\.?$|\.(?:localhost|local|localdomain|internal|intranet|corp|lan|home|arpa)\.?$/;

/** One request in a chain of redirects, with the addresses that its host name resolved to, if it did. */
export interface Hop {
  url: URL;
  addresses: string[];
}

/**
 * Refuses a redirect from a public address to a private one. The user allowed a page on the internet, and its server
 * must not be able to send us to a service on this machine or network.
 */
export function checkRedirect(from: Hop, to: Hop): void {
  if (publicity(from).includes(true) && publicity(to).includes(false)) {
    throw new PackedInError(
      `${from.url.host} redirects to ${to.url.host}, a private address, which was refused.`,
      'If you trust that address, add it yourself.',
    );
  }
}

/** For each address, whether it is public. A name that only a proxy can resolve is judged by its form. */
function publicity({ url, addresses }: Hop): boolean[] {
  return addresses.length > 0 ? addresses.map(isPublic) : [!LOCAL_NAME.test(url.hostname)];
}

/** Every special range counts as private, including those that wrap an IPv4 address in an IPv6 one. */
function isPublic(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  const inGlobalRange = parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3'));
  return inGlobalRange && parsed.range() === 'unicast';
}
