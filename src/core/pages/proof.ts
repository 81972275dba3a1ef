import { sha256 } from '../../support/hash';
import type { Passage, Probe } from './model';

/** What a model reads back to show that it can see the pages. None of it is in the plain text. */
export interface Proof {
  probes: Probe[];
  checkWords(pageNumber: number): string;
  trialProbes: Probe[];
  /** Words to stand before a trial's probe. */
  filler(label: string, count: number): string;
}

const PROBE_COUNT = 16;
const TRIAL_PROBE_COUNT = 6;
const PROBE_LENGTH = 8;
const WORDS_A_PAGE = 3;

/** Everyday words that are rare in code and far from each other in spelling. */
const CHECK_WORDS = `acorn almond anchor apricot badger bamboo banjo barley beaver biscuit blanket bonnet bridge bucket
  butter cabin camel candle canyon carrot castle cherry chimney clover coconut copper cotton cricket daisy dolphin
  donkey dragon eagle elbow falcon feather fiddle forest garden garlic giraffe glacier goose granite guitar hammer
  harbor hazel helmet honey island ivory jacket jungle kettle kitten ladder lagoon lantern lemon lizard lobster
  magnet mango maple marble meadow melon mirror monkey muffin mustard napkin needle nutmeg ocean olive onion orchid
  ostrich otter oyster paddle panda parrot peach pebble pencil pepper piano pigeon pillow planet plum pumpkin
  rabbit radish raven ribbon river saddle salmon sandal shovel silver sparrow spider spinach squirrel sugar sunset
  teapot thunder tiger tomato trumpet tulip turtle umbrella valley velvet violin volcano wagon walnut whale willow
  zebra`.split(/\s+/);

/** The same passages always get the same proof, and other passages another. */
export function proofFor(passages: Passage[], density: string): Proof {
  const seed = sha256(density + passages.map(({ address, text }) => `\0${address ?? ''}\0${text}`).join(''));
  const probes = Array.from({ length: PROBE_COUNT }, (_, index) => ({
    label: `P${index + 1}`,
    value: sha256(`${seed} probe ${index}`).slice(0, PROBE_LENGTH),
  }));
  const trialProbes = Array.from({ length: TRIAL_PROBE_COUNT }, (_, index) => ({
    label: `T${index + 1}`,
    value: sha256(`${seed} trial ${index}`).slice(0, PROBE_LENGTH),
  }));
  return {
    probes,
    checkWords: (pageNumber) => pickWords(sha256(`${seed} words ${pageNumber}`), WORDS_A_PAGE),
    trialProbes,
    filler: (label, count) => pickWords(sha256(`${seed} filler ${label}`), count),
  };
}

function pickWords(hash: string, count: number): string {
  const unused = [...CHECK_WORDS];
  const bytes = Buffer.from(hash, 'hex').subarray(0, count);
  return [...bytes].flatMap((byte) => unused.splice(byte % unused.length, 1)).join(' ');
}
