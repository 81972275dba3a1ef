import type { Agent, Programs } from '../../agents/agent';
import { AGENTS, ANY_AGENT, DEFAULT_AGENT } from '../../agents/list';
import type { Verdict } from '../../agents/shared/setup/connector';
import { connectedAgents } from '../../agents/shared/setup/connections';
import { readRestoreSize } from '../restore/settings';
import { check, type Finding } from './finding';

const TITLES = { version: 'Version', 'sign-in': 'Sign-in', connection: 'Connection' };

/** An agent that is neither installed nor connected is not spoken of. No model is called. */
export async function checkAgents(installed: Agent[], programs: Programs, signal?: AbortSignal): Promise<Finding[]> {
  const findings = await Promise.all(
    installed.map((agent) => checkAgent(agent, programs[agent.programSetting], signal)),
  );
  const lost = (await connectedAgents()).filter((agent) => !installed.includes(agent));
  if (installed.length > 0) return [...findings.flat(), ...lost.map(lostProgram)];
  const settings = AGENTS.map(({ programSetting }) => `packedin.${programSetting}`).join(' or ');
  const remedy = `Install ${ANY_AGENT}. If you have one, put it on PATH or name it in the setting ${settings}.`;
  return [{ id: DEFAULT_AGENT.id, title: 'Agent', status: 'problem', summary: 'No agent was found.', remedy }];
}

/** Each of the program, its version and its sign-in is checked only if the one before allows it. */
async function checkAgent(agent: Agent, setting: string | undefined, signal?: AbortSignal): Promise<Finding[]> {
  const connector = await agent.connector();
  const checkPart = (part: keyof typeof TITLES, run: () => Promise<Verdict>) =>
    check({ id: agent === DEFAULT_AGENT ? part : `${agent.id}-${part}`, title: TITLES[part], agent: agent.id }, run);
  const finding = connector.find(setting);
  const findings = [
    await check({ id: agent.id, title: agent.name, agent: agent.id }, async () => {
      const { path = '', namedBy } = (await finding) ?? {};
      return { status: 'ok', summary: `${path}${namedBy ? `, as ${namedBy} says` : ''}.` };
    }),
  ];
  const program = await finding.catch(() => undefined);
  if (program) {
    const version = await checkPart('version', () => connector.checkVersion(program, signal));
    findings.push(version);
    if (version.status !== 'problem')
      findings.push(await checkPart('sign-in', () => connector.checkSignIn(program, signal)));
  }
  return [...findings, await checkPart('connection', () => checkConnection(agent, setting, signal))];
}

/** Whether the agent will run the hooks, in its own words, and what follows a compaction. */
export async function checkConnection(agent: Agent, setting?: string, signal?: AbortSignal): Promise<Verdict> {
  const { summary, remedy } = await (await agent.connector()).examine(setting, signal);
  if (remedy) return { status: 'warning', summary, remedy };
  return { status: 'ok', summary: `${summary} Restores are ${await readRestoreSize()}.` };
}

function lostProgram({ id, name, programSetting }: Agent): Finding {
  return {
    id,
    title: name,
    agent: id,
    status: 'warning',
    summary: `PackedIn is connected to ${name}, whose program was not found.`,
    remedy: `Name it in the setting packedin.${programSetting}, or run \`packedin setup --agent ${id} --remove\`.`,
  };
}
