import { asString } from '../../../support/json';
import type { Hooks } from '../../shared/hooks/hooks';
import { isCompaction, parseRecord } from '../logs/records';
import { noteWindow } from '../logs/window';
import { ADMIT_IN_SHELL, admitCall, callingThread, prepareForCalls } from './calls';
import { readHookInput } from './input';
import { toolName } from './tools';

/** What follows the event's name can quote anything, so only the `head` before it says whose event this is. */
const IN_SHELL = String.raw`head=@{call%%'"hook_event_name":'*}
      case $head in
        *'"agent_id":"'*) thread=agent-@{head#*'"agent_id":"'} ;;
        *) thread=@{head#*'"session_id":"'} ;;
      esac
      thread=@{thread%%\"*}
      case @{call#"$head"} in '"hook_event_name":"SubagentStop"'*) case $head in *'"agent_type":""'*) return 0 ;; esac ;; esac
      ${ADMIT_IN_SHELL}`.replaceAll('@{', '${');

export const hooks: Hooks = {
  read: readHookInput,
  inShell: IN_SHELL,
  toolName,
  callingThread,
  namelessRemedy: "PackedIn's hook did not run before this call. The user can run `packedin doctor`.",
  compactionTimeIn(line) {
    const record = line.includes('"compact_boundary"') ? parseRecord(line) : undefined;
    return record && isCompaction(record) ? asString(record.timestamp) : undefined;
  },
  trace: async (log) => (await import('./trace')).traceSinceCompaction(log),
  async takeNote(input) {
    if (input.event === 'PreCompact') await prepareForCalls();
    await noteWindow(input);
  },
  admitCall,
};
