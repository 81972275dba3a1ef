// What Codex kept from the model: calls that it refused, and whatever only its side records hold.
import { anyOf } from '../../../support/word-lists';
import type { ActionResult } from '../../../core/history/events';
import type { WrittenAction } from './actions';

const REFUSALS = anyOf(
  '(?:Command|Tool call) blocked by \\w+ hook, MCP tool call blocked, user (?:rejected|cancelled) MCP',
  '(?:exec command |patch )?rejected\\b, This action was rejected, `.*` rejected:, approval policy is\\b',
  '(?:exec_command|shell_command|shell) failed\\b',
);
const REFUSAL = new RegExp(`^${REFUSALS}`);
/** In code mode a refusal is thrown. It ends the script, unless that catches and prints it. */
const PRINTED_REFUSAL = new RegExp(
  `^(?:Script error:\\n)?(?:[\\w ]{1,30}: |.{0,200}"(?:reason|error)":")?(?!rejected)${REFUSALS}`,
);

export const REFUSED: ActionResult = { status: 'failed', stopped: true, refused: true };

/** For an output without Codex's header, so that a file which starts with such words is not meant. */
export function isRefusal(output: string): boolean {
  return REFUSAL.test(output);
}

/** Which of a script's actions may have been refused or never reached, going by what it printed. */
export function refusedIn(actions: WrittenAction[], prints: string[]): WrittenAction[] {
  return prints
    .filter((print) => PRINTED_REFUSAL.test(print))
    .flatMap((refusal) => {
      const index = actions.findIndex((action) => names(refusal, action));
      if (index < 0) return actions;
      return actions.slice(index, refusal.startsWith('Script error:') ? undefined : index + 1);
    });
}

function names(refusal: string, action: WrittenAction): boolean {
  const text = action.type === 'command' ? action.command : action.type === 'patch' ? action.patch : undefined;
  return text !== undefined && (refusal.endsWith(`Command: ${text.trimEnd()}`) || refusal.includes(`\`${text}\``));
}

/**
 * An action from a side record, as far as the model knows it. A script can build a command from an output that it never
 * printed, and Codex's diff of a patch has lines from the disk.
 */
export function asFarAsKnown(action: WrittenAction, known: string): WrittenAction[] {
  const isKnown = (text: string) => (text.match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => known.includes(word));
  if (action.type === 'command') return isKnown(action.command) ? [action] : [];
  if (action.type !== 'patch') return [];
  const files = action.patch.split(/\n(?=\*\*\* \w+ File: )/).map((file) => {
    const [header = '', ...lines] = file.split('\n');
    return lines.every((line) => line.startsWith('@@') || isKnown(line)) ? file : header.replace('Add', 'Update');
  });
  return [{ ...action, patch: files.join('\n') }];
}
