// The last step from Codex's calls and outputs to events: after it, nothing has to read their text again.
import { describeAction } from '../../../core/history/steps';
import type { Action, ActionResult, Span } from '../../../core/history/events';
import type { WrittenAction } from './actions';
import { readCommand } from '../../../core/shell/commands';
import { parsePatch } from './patches';
import { spanOf } from './results';

const TRUNCATION_NOTICE = /\d (?:tokens|chars) truncated|omitted \d+ of \d+ lines/g;
/** Codex's own words, in place of an output, for a command that it stopped or never started. */
const NOT_FINISHED = /^(?:aborted\b|command aborted|\w+ failed for `)/;
const INPUT_REFUSED = 'write_stdin failed: stdin is closed';

export function withEffects(action: WrittenAction, callText: string): Action {
  switch (action.type) {
    case 'command':
      return { ...action, parts: readCommand(action.command) };
    case 'patch': {
      const text = describeWritten(action, undefined);
      const span = text === text.trimEnd() ? spanOf(text, callText) : undefined;
      return { type: 'patch', directory: action.directory, text: span ?? text, files: parsePatch(action.patch) };
    }
    case 'tool':
      if (!action.name.includes('packedin')) return action;
      return { ...action, own: /packedin_+recall$/.test(action.name) ? 'recall' : 'other' };
    default:
      return action;
  }
}

export function describeWritten(action: WrittenAction, cwd: string | undefined): string {
  if (action.type !== 'patch') return describeAction(action, cwd);
  return action.patch.replace('*** Begin Patch\n', '').replace(/\n\*\*\* End Patch\n?$/, '');
}

/** Adds to a result what Codex says in words, among or in place of what was printed. */
export function withNotices(result: ActionResult, outputText: string): ActionResult {
  const printed = result.span ? outputText.slice(...result.span) : '';
  const [start, end] = result.span ?? [0, outputText.length];
  const notices = [...outputText.slice(start, end).matchAll(TRUNCATION_NOTICE)];
  const cuts = notices.map(({ index, 0: notice }): Span => [start + index, start + index + notice.length]);
  return {
    ...result,
    ...(cuts.length > 0 && { cuts, ...(result.span && { cutShort: true }) }),
    ...(result.exitCode === undefined && NOT_FINISHED.test(printed) && { stopped: true }),
    ...(outputText.startsWith(INPUT_REFUSED) && { inputRefused: true }),
  };
}
