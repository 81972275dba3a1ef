// What a handoff adds when the new thread is another agent's.
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Agent } from '../../agents/agent';
import { agentOf } from '../../agents/list';
import { MOVE_SECTION } from '../../core/pack/guide';
import type { StateSection } from '../../core/briefing/section';
import { PackedInError } from '../../support/errors';
import { pathExists } from '../../support/files';
import { sha256 } from '../../support/hash';
import { storePath } from '../../support/locations';
import { readStored, type StoredFormat, undefinedIfDamaged, writeStored } from '../../support/stored';
import { locateProject } from '../memory/project';
import type { Concern } from './model';
import type { Source } from './source';

const consentSchema = z.object({ project: z.string(), agent: z.string(), givenAt: z.string() });
const CONSENT: StoredFormat<z.infer<typeof consentSchema>> = { name: 'consent', version: 1, schema: consentSchema };

export interface Move {
  source: Source;
  from: Agent;
  to: Agent;
  cwd: string;
}

/** Undefined where the session stays with its agent. */
export async function planMove(source: Source, to: Agent): Promise<Move | undefined> {
  const from = agentOf(source.session.meta);
  if (from === to) return undefined;
  const { cwd } = source.session.settings;
  if (cwd && (await pathExists(cwd))) return { source, from, to, cwd };
  // Its own settings would let the new agent work in whatever folder we are in.
  throw new PackedInError(
    `The session's folder (${cwd ?? 'unknown'}) is gone, so ${to.name} has nowhere to work.`,
    `Bring the folder back, or continue in ${from.name}.`,
  );
}

export async function findMoveConcerns(move: Move): Promise<Concern[]> {
  const { source, from, to } = move;
  const concerns: Concern[] = [];
  const { file, project } = await consentFile(move);
  if (!(await readStored(file, CONSENT).catch(undefinedIfDamaged))) {
    const message =
      `This sends the session, with its messages, code and command output, to ${(await to.threads()).company}, ` +
      `or to the provider that you have set for ${to.name}. You are asked once for ${project}.`;
    concerns.push({ kind: 'other-company', message });
  }
  const { state, remedy } = await (await to.connector()).read();
  if (state !== 'connected') {
    const message =
      `${to.name} is not connected to PackedIn, so it will lack recall, and lose the pack when it compacts. ` +
      (state !== 'disconnected' && remedy ? remedy : `Run "PackedIn: Connect" or "packedin setup --agent ${to.id}".`);
    concerns.push({ kind: 'not-connected', message });
  }
  if (await (await from.threads()).isReadOnly(source.session)) {
    const message = `${from.name} may not edit in this session. ${to.name} starts with your own settings for it, which may let it.`;
    concerns.push({ kind: 'may-edit', message });
  }
  return concerns;
}

export async function recordConsent(move: Move): Promise<void> {
  const { file, project } = await consentFile(move);
  await writeStored(file, { project, agent: move.to.id, givenAt: new Date().toISOString() }, CONSENT);
}

async function consentFile({ cwd, to }: Move): Promise<{ file: string; project: string }> {
  const { home } = await locateProject(cwd);
  return { file: storePath('consents', `${sha256(home).slice(0, 16)}-${to.id}.json`), project: home };
}

/** It holds no text of the session's, so it may stand beside the user's words. Later packs of the thread keep it. */
export async function moveSection(move: Move): Promise<StateSection> {
  const { source, from, to } = move;
  const files = await unloadedInstructions(move);
  const body = [
    `${from.name} did the work before the move to ${to.name}, which came after @${source.session.events.at(-1)?.address ?? ''}. ` +
      'Calls from before then were made with its tools: use your own.',
    files.length > 0 &&
      `${from.name} worked under the project's instructions in ${files.join(', ')}. ` +
        'Unless those are in your context already, read them before you work, and keep to them.',
  ];
  return { id: MOVE_SECTION, title: 'Another agent', origin: 'packedin', body: body.filter(Boolean).join('\n') };
}

/** The old agent's instruction files, as paths from the session's folder, that none of the new one's repeats or imports. */
async function unloadedInstructions({ from, to, cwd }: Move): Promise<string[]> {
  const [old, loaded] = await Promise.all([readInstructions(from, cwd), readInstructions(to, cwd)]);
  const isLoaded = ({ file, text }: (typeof old)[number]) =>
    loaded.some((other) => other.text === text || other.text.includes(`@${path.basename(file)}`));
  return old.filter((instructions) => !isLoaded(instructions)).map(({ file }) => file);
}

/** From the folder up to the root of its repository. */
async function readInstructions(agent: Agent, cwd: string): Promise<{ file: string; text: string }[]> {
  const [{ root }, start, { instructionFiles }] = await Promise.all([
    locateProject(cwd),
    fs.realpath(cwd),
    agent.threads(),
  ]);
  const depth = path.relative(root, start).split(path.sep).filter(Boolean).length;
  const files = Array.from({ length: depth + 1 }, (_, up) => instructionFiles.map((name) => '../'.repeat(up) + name));
  const read = async (file: string) => ({
    file,
    text: (await fs.readFile(path.join(start, file), 'utf8').catch(() => '')).trim(),
  });
  return (await Promise.all(files.flat().map(read))).filter(({ text }) => text);
}
