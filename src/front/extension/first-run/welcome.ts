import * as vscode from 'vscode';
import type { Agent } from '../../../agents/agent';
import { agentOf, DEFAULT_AGENT } from '../../../agents/list';
import type { Services } from '../host/services';
import { offer } from '../offer';
import type { SessionTracker } from '../tracker/tracker';

const WELCOMED_KEY = 'invitedToConnect';

/** Keeps the views told whether any agent is connected, and invites the user once to connect each that is in use. */
export function leadToConnect(services: Services, tracker: SessionTracker): vscode.Disposable {
  let wasConnected: boolean | undefined;
  return tracker.onDidUpdate(() => {
    const { restoring } = tracker;
    if (!restoring) return;
    const newest = tracker.sessions.find(({ isOutside }) => !isOutside);
    if (newest && restoring[newest.agent]?.state === 'unconnected') inviteOnce(services, agentOf(newest));
    const isConnected = Object.values(restoring).some(({ state }) => state !== 'unconnected');
    if (isConnected === wasConnected) return;
    wasConnected = isConnected;
    void vscode.commands.executeCommand('setContext', 'packedin.connected', isConnected);
  });
}

function inviteOnce(services: Services, agent: Agent): void {
  const key = agent === DEFAULT_AGENT ? WELCOMED_KEY : `${WELCOMED_KEY}.${agent.id}`;
  const { globalState } = services.context;
  // Whoever has turned this off does not want to be greeted by a new extension.
  const likesTours = vscode.workspace
    .getConfiguration('workbench.welcomePage.walkthroughs')
    .get<boolean>('openOnInstall', true);
  if (!likesTours || !vscode.workspace.isTrusted || globalState.get(key)) return;
  void globalState.update(key, true);
  offer(
    services,
    'info',
    `Connect PackedIn to ${agent.name}, and after each compaction the agent gets its briefing and pages back.`,
    {
      [`Connect to ${agent.name}`]: () => vscode.commands.executeCommand('packedin.connect', { agent: agent.id }),
      'Get Started': () => vscode.commands.executeCommand('packedin.getStarted'),
    },
  );
}
