import { callForJson, JSON_CALLS } from './json-calls';
import { readPinned, RELEASES } from './machine';
import { assertKept, fieldFacts } from './surface';

/** The report's kinds of task, which were wrong too often. The changelog gives the upgrade step. */
const WITHDRAWN = /^\.(?:taskKinds|tasks\[]\.kind)\b/;
/** That a call gave a warning once is no promise that it always will. */
const isPromised = (fact) => !fact.startsWith('.warnings[]') && !WITHDRAWN.test(fact);

for (const release of RELEASES) {
  describe(`the --json fields of ${release}`, () => {
    const { json } = readPinned(release, 'surface.json');
    const stored = readPinned(release, 'stored.json');

    for (const name of Object.keys(json)) {
      it(`are kept, with their types, for ${name}`, async () => {
        assertKept(json[name].filter(isPromised), fieldFacts(await callForJson(release, JSON_CALLS[name](stored))));
      });
    }
  });
}
