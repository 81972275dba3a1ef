import * as vscode from 'vscode';
import { isSample } from '../../../features/sample/is-sample';
import { isRunningLow } from '../../../features/watch/advice';
import type { TrackedSession } from '../../../features/watch/overview';
import { describeFate, describeRoom } from '../../../features/watch/standing';
import { registerCommand } from '../host/commands';
import type { Services } from '../host/services';
import { readWishes } from '../settings';
import type { SessionTracker } from '../tracker/tracker';
import type { Activity } from './activity';
import { showGaugeMenu } from './menu';
import { gaugeTooltip, type GaugeState } from './tooltip';
import { agentOf } from '../../../agents/list';

const MENU_COMMAND = 'packedin.showGaugeMenu';

/** The status bar item that shows how full the active session is. It is hidden while there is no session. */
export function activateGauge(services: Services, tracker: SessionTracker, activity: Activity): void {
  const item = vscode.window.createStatusBarItem('gauge', vscode.StatusBarAlignment.Left);
  item.name = 'Agent Context';
  item.command = MENU_COMMAND;
  const othersLow = () =>
    tracker.inUse.filter((session) => session !== tracker.current && isRunningLow(session, readWishes()));
  const refresh = () => {
    const session = tracker.current;
    const pinned = session?.threadId === tracker.pinned?.threadId;
    if (session) draw(item, session, { pinned, busy: activity.label, othersLow: othersLow() });
    else item.hide();
  };
  registerCommand(services, MENU_COMMAND, () => showGaugeMenu(tracker, othersLow()), { needsTrust: false });
  services.context.subscriptions.push(
    item,
    tracker.onDidUpdate(refresh),
    activity.event(refresh),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('packedin') && refresh()),
  );
}

function draw(item: vscode.StatusBarItem, session: TrackedSession, state: GaugeState): void {
  const isLow = isRunningLow(session, readWishes());
  const { length: others } = state.othersLow;
  const warns = isLow || others > 0;
  const icons = {
    'loading~spin': state.busy,
    warning: warns,
    beaker: isSample(session),
    pinned: state.pinned,
    layers: true,
  };
  const [icon = ''] = Object.entries(icons).flatMap(([name, applies]) => (applies ? name : []));
  const reading = `${isSample(session) ? 'Sample' : agentOf(session).name} ${describeRoom(session)}`;
  const marks = [describeFate(session), others > 0 && (others === 1 ? 'another is low' : `${others} others are low`)];

  item.text = `$(${icon}) ${[reading, ...marks].filter(Boolean).join(' · ')}`;
  item.backgroundColor = warns ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  item.tooltip = gaugeTooltip(session, state);
  const spoken = [reading, isLow && 'running low', ...marks, state.pinned && 'pinned', state.busy, session.title];
  item.accessibilityInformation = { label: spoken.filter(Boolean).join(', '), role: 'button' };
  item.show();
}
