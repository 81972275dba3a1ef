// Every way in which a restore falls short, with its words and its remedy.
import * as z from 'zod';

/** The next step, where the editor can offer it as a button. */
export type NextStep = 'doctor' | 'calibrate' | 'handoff';

interface Wording {
  words: string;
  /** What PackedIn did about it. */
  consequence?: string;
  remedy?: string;
  nextStep?: NextStep;
}

const DOCTOR = { remedy: 'Run `packedin doctor`.', nextStep: 'doctor' } as const;
const CALIBRATE = { remedy: 'Run `packedin calibrate` for this model.', nextStep: 'calibrate' } as const;
const GOT_TEXT = 'The agent got the essentials as text instead';

const CAUSES = {
  off: { words: 'Restores are off.', remedy: 'Choose a size with `packedin setup --restore`.' },
  'no-room': {
    words: '',
    remedy: 'Raise the limit at which the agent compacts, or continue in a fresh session.',
    nextStep: 'handoff',
  },
  'build-failed': { words: 'The pack could not be built.', ...DOCTOR },
  'store-failed': { words: 'PackedIn could not use its store.', ...DOCTOR },
  unheard: { words: "PackedIn's hooks did not finish at this compaction.", ...DOCTOR },
  superseded: { words: 'The thread was compacted again first.' },
  'never-called': {
    words: 'The agent did not call restore.',
    remedy: 'Ask it to. If it has no such tool, restart the session.',
  },
  'call-failed': { words: 'The agent called restore, and the call failed:', remedy: 'Restart the session.' },
  lost: { words: 'What restore returned did not reach the agent.', remedy: 'Restart the session.' },
  incomplete: { words: 'The agent did not ask for every part.', remedy: 'Ask it to call restore for the rest.' },
  cut: { words: 'What restore returned was cut on its way.', remedy: 'Raise the limit on the output of a tool.' },
  misread: {
    words: 'The model could not read the pages:',
    consequence: `${GOT_TEXT}, and the next pack for this model has larger type, or none but text.`,
    ...CALIBRATE,
  },
  'wrong-answers': { words: 'The model misread the briefing:', consequence: `${GOT_TEXT}.`, ...CALIBRATE },
} satisfies Record<string, Wording>;

const REDUCTIONS = {
  map: 'This model kept reading again the files on its pages, so for a few restores it gets their map instead.',
  'usage-limit': 'It was kept small, because your account is near its usage limit.',
};

/** Why a pack holds less than the user's size allows. */
export type Reduction = keyof typeof REDUCTIONS;

export function describeReductions(reduced: string[] = []): string[] {
  return Object.entries(REDUCTIONS).flatMap(([name, words]) => (reduced.includes(name) ? words : []));
}

export type Cause = keyof typeof CAUSES;

export const failureSchema = z.object({
  cause: z.enum(Object.keys(CAUSES) as Cause[]),
  /** A sentence with what is particular to this time, such as a figure or an error. */
  detail: z.string().optional(),
});

export type Failure = z.infer<typeof failureSchema>;

export function describeFailure({ cause, detail = '' }: Failure): string {
  return `${CAUSES[cause].words} ${detail}`.trim();
}

/** A record may have no cause, or one that only a later release knows. */
export function wordingOf(cause: string | undefined): Partial<Wording> {
  return Object.entries<Wording>(CAUSES).find(([name]) => name === cause)?.[1] ?? {};
}
