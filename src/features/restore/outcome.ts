// Every way in which a restore falls short, with its words and its remedy.
import * as z from 'zod';

const CAUSES = {
  off: { words: 'Restores are off.', remedy: 'Choose a size with `packedin setup --restore`.' },
  'no-room': { words: '', remedy: 'Raise the limit at which the agent compacts, or continue in a fresh session.' },
  'build-failed': { words: 'The pack could not be built.', remedy: 'Run `packedin doctor`.' },
  'store-failed': { words: 'PackedIn could not use its store.', remedy: 'Run `packedin doctor`.' },
  unheard: { words: "PackedIn's hooks did not finish at this compaction.", remedy: 'Run `packedin doctor`.' },
  superseded: { words: 'The thread was compacted again first.', remedy: '' },
  'never-called': {
    words: 'The agent did not call restore.',
    remedy: 'Ask it to. If it has no such tool, restart the session.',
  },
  'call-failed': { words: 'The agent called restore, and the call failed:', remedy: 'Restart the session.' },
  lost: { words: 'What restore returned did not reach the agent.', remedy: 'Restart the session.' },
  incomplete: { words: 'The agent did not ask for every part.', remedy: 'Ask it to call restore for the rest.' },
  cut: { words: 'What restore returned was cut on its way.', remedy: 'Raise the limit on the output of a tool.' },
  'wrong-answers': { words: '', remedy: 'Run `packedin calibrate` for this model.' },
};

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

/** What the user can do. A record may have no cause, or one that only a later release knows. */
export function remedyFor(cause: string | undefined): string | undefined {
  return Object.entries(CAUSES).find(([name, { remedy }]) => name === cause && remedy)?.[1].remedy;
}
