import { maskSecrets } from '../../support/secrets';
import { oneLine } from '../../support/text';

/** Text from an agent or a provider, made fit to stand inside one of our sentences. */
export function quotable(text: string): string {
  return oneLine(maskSecrets(text).text, 400).replace(/\.$/, '');
}
