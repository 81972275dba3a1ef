import * as vscode from 'vscode';
import { isSample } from '../../../features/sample/is-sample';
import type { TrackedSession } from '../../../features/watch/overview';
import { currentRestore, describeRoom, lacksBriefing } from '../../../features/watch/standing';
import { withoutIcons } from '../offer';
import type { SessionTracker } from '../tracker/tracker';
import { agentOf } from '../../../agents/list';
import { wordingOf, type NextStep } from '../../../features/restore/outcome';
import { explainWithoutRemedy, type Restore } from '../../../features/restore/records';

interface MenuItem extends vscode.QuickPickItem {
  command?: string;
  /** Commands are told what to act on, because the gauge may move on while the menu is open. */
  argument?: { sessionPath: string } | { packId: string } | Pick<TrackedSession, 'agent'>;
}

interface Remedy {
  icon: string;
  title: string;
  command: string;
}

/** Pack & Continue needs no item of its own here, since the menu always has it. */
const NEXT_STEPS: Partial<Record<NextStep, Remedy>> = {
  doctor: { icon: 'pulse', title: 'Run Doctor', command: 'packedin.doctor' },
  calibrate: { icon: 'eye', title: 'Find the type that this model can read', command: 'packedin.calibrate' },
};

/** What a click on the gauge offers. */
export async function showGaugeMenu(tracker: SessionTracker, othersLow: TrackedSession[]): Promise<void> {
  const session = tracker.current;
  if (!session) return;
  const packId = currentRestore(session)?.packId;
  const unpin = isSample(session) ? '$(close) Leave the sample' : '$(pinned) Unpin this session';
  const items: (MenuItem | false | undefined)[] = [
    remedyItem(session),
    !isSample(session) && firstItem(tracker, session),
    ...othersLow.map((other) => ({
      ...continueItem(other),
      label: `$(warning) Pack & Continue "${withoutIcons(other.title)}"`,
      description: describeRoom(other),
    })),
    ['unconnected', 'untrusted'].includes(session.outlook) && {
      label: `$(plug) Connect to ${agentOf(session).name}`,
      detail: 'After each compaction, the agent gets its briefing and pages back',
      command: 'packedin.connect',
      argument: { agent: session.agent },
    },
    { label: '$(checklist) Review what would be kept', command: 'packedin.review' },
    packId
      ? {
          label: '$(file-media) Show the pages that were restored',
          command: 'packedin.showPages',
          argument: { packId },
        }
      : { label: '$(file-media) Show the pages', command: 'packedin.showPages' },
    {
      label: '$(bookmark) Write a checkpoint',
      command: 'packedin.checkpoint',
      argument: { sessionPath: session.path },
    },
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    { label: '$(pin) Pin a session to the gauge', command: 'packedin.pinSession' },
    tracker.pinned && { label: unpin, command: 'packedin.unpinSession' },
  ];
  const shown = items.filter((item) => !!item);
  const chosen = await vscode.window.showQuickPick(shown, { title: withoutIcons(session.title) });
  if (chosen?.command) await vscode.commands.executeCommand(chosen.command, chosen.argument);
}

/** What the menu offers first after a restore that fell short. */
export function remedyOffered({ cause }: Restore): Remedy | undefined {
  const { nextStep } = wordingOf(cause);
  return nextStep && NEXT_STEPS[nextStep];
}

function remedyItem(session: TrackedSession): MenuItem | undefined {
  const restore = currentRestore(session);
  const remedy = restore && remedyOffered(restore);
  if (!remedy) return undefined;
  return {
    label: `$(${remedy.icon}) ${remedy.title}`,
    detail: withoutIcons(explainWithoutRemedy(restore)),
    command: remedy.command,
    argument: { sessionPath: session.path },
  };
}

function firstItem(tracker: SessionTracker, session: TrackedSession): MenuItem {
  if (session.successor) {
    const argument = { sessionPath: tracker.endOfChain(session).path };
    return { label: '$(arrow-right) Go to the new thread', command: 'packedin.resume', argument };
  }
  const destination = tracker.runsInApp(session)
    ? `Make a verified new thread, to open from ${agentOf(session).name}'s own list`
    : 'Move to a verified new thread, in a new terminal';
  const detail = lacksBriefing(session) ? `${destination}, with what the compaction dropped` : destination;
  return { ...continueItem(session), detail };
}

function continueItem({ path }: TrackedSession): MenuItem {
  return {
    label: '$(debug-continue) Pack & Continue',
    command: 'packedin.packAndContinue',
    argument: { sessionPath: path },
  };
}
