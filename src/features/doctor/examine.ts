import fs from 'node:fs/promises';
import path from 'node:path';
import { measureStore } from '../storage/size';
import { listHandoffs } from '../handoff/records';
import { listAbandoned } from '../handoff/recover';
import { checkPack } from '../../core/pack/check';
import { findPack } from '../../core/pack/store';
import { listSessions } from '../../agents/shared/sessions/discover';
import { describeError, PackedInError } from '../../support/errors';
import { listFolder, makePrivateFolder } from '../../support/files';
import { storePath } from '../../support/locations';
import type { Agent, Programs } from '../../agents/agent';
import { AGENTS } from '../../agents/list';
import { installedAgents } from '../../agents/shared/setup/connections';
import { counted, formatNumber } from '../../support/text';
import { checkAgents } from './agent-checks';
import { check, type Finding, type Result } from './finding';
import { checkRestores } from './restores-check';
import { checkSecrets } from './secrets-check';

const OTHERS_MAY_ACCESS = 0o077;

export interface Examination {
  /** The folders whose sessions are counted. */
  folders: string[];
  programs?: Programs;
}

/** Checks all that restores and handoffs depend on, and says how to mend what is wrong. It mends nothing itself. */
export async function examine({ folders, programs = {} }: Examination, signal?: AbortSignal): Promise<Finding[]> {
  const installed = await installedAgents(programs);
  const findings = [
    ...(await checkAgents(installed, programs, signal)),
    await check({ id: 'sessions', title: 'Sessions' }, () =>
      checkSessions(installed.length > 0 ? installed : AGENTS, folders),
    ),
    await check({ id: 'restores', title: 'Restores' }, checkRestores),
    await check({ id: 'store', title: 'Store' }, checkStore),
    await check({ id: 'handoffs', title: 'Handoffs' }, checkHandoffs),
    await check({ id: 'secrets', title: 'Secrets' }, () => checkSecrets(signal)),
  ];
  signal?.throwIfAborted();
  return findings;
}

async function checkSessions(agents: Agent[], folders: string[]): Promise<Result> {
  const all = await listSessions();
  if (all.length === 0) {
    const either = (wordFor: (agent: Agent) => string) => agents.map(wordFor).join(' or ');
    const remedy =
      `Start ${either(({ name }) => name)} and send it a message. ` +
      `If it keeps its files elsewhere, set ${either(({ homeVariable }) => homeVariable)}. ` +
      'Windows and WSL each have a home of their own, so run PackedIn on the side where the agent runs.';
    return { status: 'warning', summary: `There are no sessions in ${either((agent) => agent.home())}.`, remedy };
  }
  const homes = AGENTS.filter(({ id }) => all.some(({ agent }) => agent === id)).map((agent) => agent.home());
  const here = await listSessions({ folders });
  return {
    status: 'ok',
    summary: `${counted(all.length, 'session')} in ${homes.join(' and ')}, ${here.length} of them here.`,
  };
}

async function checkStore(): Promise<Result> {
  const store = storePath();
  await assertWritable(store);
  const ids = (await listFolder(storePath('packs'))).filter((name) => !name.startsWith('.'));
  const faults: string[] = [];
  for (const id of ids) await assertSound(id).catch((error: unknown) => faults.push(describeError(error)));
  if (faults.length > 0) {
    return {
      status: 'warning',
      summary: `${counted(faults.length, 'pack')} in ${store} cannot be used.`,
      remedy: faults[0],
    };
  }
  if (process.platform !== 'win32' && (await fs.stat(store)).mode & OTHERS_MAY_ACCESS) {
    const remedy = 'It holds copies of your sessions. Give it the mode 700.';
    return { status: 'warning', summary: `Other users of this machine can open ${store}.`, remedy };
  }
  const megabytes = formatNumber(Math.ceil((await measureStore()).bytes / 1e6));
  return {
    status: 'ok',
    summary: `${store} is writable, and holds ${counted(ids.length, 'pack')} in ${megabytes} MB.`,
  };
}

async function assertWritable(folder: string): Promise<void> {
  const probe = path.join(folder, `.doctor-${process.pid}.tmp`);
  try {
    await makePrivateFolder(folder);
    await fs.writeFile(probe, 'probe');
    await fs.rm(probe);
  } catch (cause) {
    const remedy = `Make it a writable folder, or point PACKEDIN_HOME at one. The system said: ${describeError(cause)}`;
    throw new PackedInError(`${folder} cannot be written to.`, remedy, { cause });
  }
}

async function assertSound(id: string): Promise<void> {
  const pack = await findPack(id);
  if (!pack) throw new PackedInError(`${storePath('packs', id)} is not a pack.`, 'Delete it.');
  await checkPack(pack);
}

async function checkHandoffs(): Promise<Result> {
  const faults: string[] = [];
  const records = await listHandoffs((problem) => faults.push(describeError(problem)));
  if (faults.length > 0) {
    return { status: 'warning', summary: `${counted(faults.length, 'record')} cannot be read.`, remedy: faults[0] };
  }
  const abandoned = await listAbandoned();
  if (abandoned.length > 0) {
    const summary = `${counted(abandoned.length, 'handoff')} stopped half way, and may have left an unverified thread.`;
    return { status: 'warning', summary, remedy: 'The next handoff archives such threads. Do not resume them.' };
  }
  const [latest] = records;
  if (latest?.status === 'running')
    return { status: 'ok', summary: 'The latest one is under way, or was stopped in the last half minute.' };
  if (latest?.status === 'failed')
    return { status: 'warning', summary: 'The latest one failed.', remedy: latest.error };
  if (!latest) return { status: 'ok', summary: 'None so far.' };
  const done = records.filter(({ status }) => status === 'done');
  return { status: 'ok', summary: `${formatNumber(done.length)} completed, and none left half way.` };
}
