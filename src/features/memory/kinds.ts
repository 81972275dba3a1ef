// The words in which memory is described. The webviews import this file too, so it imports nothing.

export const RECORD_KINDS = [
  'rule',
  'preference',
  'decision',
  'command',
  'failure',
  'file-pair',
  'dead-end',
  'task-note',
] as const;

export type RecordKind = (typeof RECORD_KINDS)[number];

export const KIND_LABELS: Record<RecordKind, string> = {
  rule: 'Rule',
  preference: 'Preference',
  decision: 'Decision',
  command: 'Command',
  failure: 'Failure',
  'file-pair': 'File pair',
  'dead-end': 'Dead end',
  'task-note': 'Task note',
};

/** How a rule or preference stands, unless it simply holds. */
export const STANDING_LABELS = { unsettled: 'Unsettled', suggestion: 'Suggested', retired: 'Retired' } as const;

export type Standing = keyof typeof STANDING_LABELS;

export const ORIGIN_LABELS = { user: "the user's", observed: 'observed', agent: 'agent-stated' } as const;

export const TASK_KINDS = [
  'bug fix',
  'feature',
  'refactoring',
  'testing',
  'performance',
  'architecture',
  'documentation',
  'review',
  'investigation',
  'version control',
  'other',
] as const;

export type TaskKind = (typeof TASK_KINDS)[number];

export const PHASES = ['exploring', 'editing', 'testing', 'follow-up'] as const;

export type Phase = (typeof PHASES)[number];

export const LEAN_LEVELS = ['off', 'quiet', 'brief'] as const;

export type LeanLevel = (typeof LEAN_LEVELS)[number];
