// The settings with which Claude Code is started for a handoff.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { holdsRepository } from '../../../support/git';
import { asRecord, asString, parseJson } from '../../../support/json';
import { readLinesBackwards } from '../../shared/lines';
import { folderToWorkIn } from '../../shared/threads/folder';
import type { KnownThread } from '../../shared/threads/threads';
import { claudePath, HOME_VARIABLE } from '../logs/files';
import { parseRecord } from '../logs/records';

const PERMISSION_MODES = ['default', 'plan', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions'];
const TAIL = { longestLine: 16 * 1024 * 1024, mostBytes: 256 * 1024 * 1024 };

export interface CarriedSettings {
  cwd: string;
  /** Undefined leaves it to the user's settings. */
  permissionMode?: string;
  /** A sentence for each thing that could not be carried. */
  losses: string[];
}

/** The mode is always named, because the user's default may be wider than the session was. */
export async function carrySettings({ meta, settings }: KnownThread): Promise<CarriedSettings> {
  const { cwd, losses } = await folderToWorkIn(settings.cwd);
  if (losses.length > 0) return { cwd, permissionMode: 'plan', losses };
  const mode = (await readPermissionMode(meta.path)) ?? 'default';
  if (PERMISSION_MODES.includes(mode)) return { cwd, permissionMode: mode, losses };
  const loss = `The permission mode ${JSON.stringify(mode)} cannot be carried, so the new thread asks before it acts.`;
  return { cwd, permissionMode: 'default', losses: [loss] };
}

export async function readPermissionMode(log: string): Promise<string | undefined> {
  for await (const line of readLinesBackwards(log, TAIL)) {
    const mode = line.includes('"permissionMode"') ? asString(parseRecord(line)?.permissionMode) : undefined;
    if (mode) return mode;
  }
  return undefined;
}

/**
 * Print mode does not ask whether the user trusts a folder. A project's settings can run commands and name another
 * server, so they are left out until the user has said yes in Claude Code itself.
 */
export async function argumentsForTrust(cwd: string): Promise<string[]> {
  const file = process.env[HOME_VARIABLE] ? claudePath('.claude.json') : path.join(os.homedir(), '.claude.json');
  const projects = asRecord(asRecord(parseJson(await fs.readFile(file, 'utf8').catch(() => ''))).projects);
  for (let folder = cwd; ; folder = path.dirname(folder)) {
    if (asRecord(projects[folder.split(path.sep).join('/')]).hasTrustDialogAccepted === true) return [];
    if (folder === path.dirname(folder) || (await holdsRepository(folder))) return ['--setting-sources=user'];
  }
}
