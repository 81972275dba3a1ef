import { callForJson, JSON_CALLS } from './json-calls';
import { readPinned, LATEST_RELEASE } from './machine';
import { assertKept, fieldFacts } from './surface';

/** The report's kinds of task, which were wrong too often. The changelog gives the upgrade step. */
const WITHDRAWN = /^\.(?:taskKinds|tasks\[]\.kind)\b/;
/** That a call gave a warning once is no promise that it always will. */
const isPromised = (fact) => !fact.startsWith('.warnings[]') && !WITHDRAWN.test(fact);

describe(`the --json fields of ${LATEST_RELEASE}`, () => {
  const { json } = readPinned(LATEST_RELEASE, 'surface.json');
  const stored = readPinned(LATEST_RELEASE, 'stored.json');

  for (const name of Object.keys(json)) {
    it(`are kept, with their types, for ${name}`, async () => {
      assertKept(
        json[name].filter(isPromised),
        fieldFacts(await callForJson(LATEST_RELEASE, JSON_CALLS[name](stored))),
      );
    });
  }
});
