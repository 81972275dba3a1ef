// What a model reads in calibration. It is new each time, so no answer can be known without reading.
import { randomBytes, randomInt } from 'node:crypto';
import type { ImageDensity, PageFormat, Passage } from '../../core/pages/model';
import { measurePages, renderPages } from '../../core/pages/render';
import type { QuizQuestion } from './quiz';

const ASKED = { exact: 32, code: 12, lookup: 12 };
const ABSENT_OF_EACH_KIND = 4;

const QUALITIES = `active batch cached daily early final global hidden idle joint known local manual nested open
  pending queued remote shared timed unique valid weekly yearly backup custom direct empty fixed grouped`.split(/\s+/);
const THINGS = `account basket channel device export folder gateway header invoice journal key ledger mailbox notice
  order payment quota report session ticket upload vendor widget zone archive buffer cursor domain event filter`.split(
  /\s+/,
);

/** A few lines of the kind that sessions hold, and a question that only they answer. */
interface Entry {
  text: string;
  question: QuizQuestion;
}

export interface Material {
  questions: QuizQuestion[];
  /** The entries that are asked about, which every page holds, and more to fill a page with. */
  asked: Entry[];
  filler: Entry[];
}

const WRITERS = {
  exact(name: string): Entry {
    const commit = randomBytes(4).toString('hex');
    return {
      text: `build ${name} finished in ${randomInt(10, 900)} s at commit ${commit}`,
      question: { kind: 'exact', text: `At which commit did build ${name} finish?`, answer: commit },
    };
  },
  code(name: string): Entry {
    const identifier = name.replace('-', '_');
    const operator = () => '+-*%'.charAt(randomInt(4));
    const result = `(size ${operator()} ${randomInt(2, 99)}) ${operator()} limits[${randomInt(10)}]`;
    return {
      text: `function ${identifier}(size, limits) {\n  if (size < ${randomInt(999)}) {\n    throw new RangeError('too small');\n  }\n  return ${result};\n}`,
      question: { kind: 'code', text: `Which expression does function ${identifier} return?`, answer: result },
    };
  },
  lookup(name: string): Entry {
    const port = String(randomInt(1024, 65_536));
    return {
      text: `| service ${name} | replicas ${randomInt(1, 40)} | memory ${randomInt(128, 8192)} MB | port ${port} |`,
      question: { kind: 'lookup', text: `Which port does service ${name} use?`, answer: port },
    };
  },
};

export function makeMaterial(): Material {
  const names = shuffled(QUALITIES.flatMap((quality) => THINGS.map((thing) => `${quality}-${thing}`)));
  const take = (kind: keyof typeof ASKED, count: number) => names.splice(0, count).map((name) => WRITERS[kind](name));
  const kinds = Object.keys(ASKED) as (keyof typeof ASKED)[];
  const asked = kinds.flatMap((kind) => take(kind, ASKED[kind]));
  const absent = kinds.flatMap((kind) => take(kind, ABSENT_OF_EACH_KIND));
  const fillerOfEachKind = Math.floor(names.length / kinds.length);
  const questions = [
    ...asked.map(({ question }) => question),
    ...absent.map(({ question }) => ({ ...question, answer: undefined })),
  ];
  return {
    questions: shuffled(questions),
    asked,
    filler: shuffled(kinds.flatMap((kind) => take(kind, fillerOfEachKind))),
  };
}

/** One full page, with the asked entries scattered over it: a crowded page is harder to read than a sparse one. */
export function drawPage(
  { asked, filler }: Material,
  density: ImageDensity,
  format: PageFormat,
): { png: Buffer; text: string } {
  const order = shuffled([...asked, ...filler]);
  const withFiller = (count: number): Passage[] => {
    const leftOut = new Set(filler.slice(count));
    return [{ text: order.flatMap((entry) => (leftOut.has(entry) ? [] : entry.text)).join('\n') }];
  };
  let [fits, tooMany] = [0, filler.length + 1];
  while (tooMany - fits > 1) {
    const count = Math.floor((fits + tooMany) / 2);
    if (measurePages(withFiller(count), { density, format, proof: false }).pageCount === 1) fits = count;
    else tooMany = count;
  }
  const [page] = renderPages(withFiller(fits), { density, format, proof: false });
  if (!page) throw new Error('The calibration page is empty.');
  return page;
}

function shuffled<Item>(items: Item[]): Item[] {
  return items
    .map((item) => ({ item, rank: Math.random() }))
    .sort((one, other) => one.rank - other.rank)
    .map(({ item }) => item);
}
