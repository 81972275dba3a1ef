import { fuzzRecords, fuzzText, TEXT_PARSERS } from '../../harness/fuzz';

const SEED = 20_261_226;
/** Enough nesting to overflow the stack of a parser that recurses without a limit. */
const LONG_RUN = 20_000;

describe('parsers, on input of any kind', () => {
  for (const [name, { pieces, run }] of Object.entries(TEXT_PARSERS)) {
    it(`read ${name} without a crash`, () => {
      fuzzText(name, { seed: SEED, numRuns: 300 });
      for (const piece of [pieces[0], '(', '[']) run(piece.repeat(LONG_RUN / piece.length));
    });
  }

  it('read records with fields of the wrong kind', () => fuzzRecords({ seed: SEED, numRuns: 30 }));
});
