// Codex files the user's trust in a hook in config.toml: a hash of its content, under its file and position.
import fs from 'node:fs';
import path from 'node:path';
import { asRecord } from '../../../support/json';
import { valueAt, type SettingsFile, type Table } from '../../shared/setup/config-file';
import type { HookEntry } from './hook-entries';
import * as plugin from './plugin';

const RECORDS = ['hooks', 'state'];

export function trustIsRecorded(config: Table, hooks: HookEntry[]): boolean {
  const isTrusted = (key: string) => {
    const record = asRecord(valueAt(config, [...RECORDS, key]));
    return Boolean(record.trusted_hash) && record.enabled !== false;
  };
  if (plugin.isOn(config) && !plugin.TRUST_KEYS.some((keys) => keys.every(isTrusted))) return false;
  return hooks.every((hook) => keysOf(hook).some(isTrusted));
}

/**
 * Has each record follow its hook to a new place, and go with a hook that is gone. No trust is given by this: Codex
 * still compares the hash that the user agreed to.
 */
export function moveTrust(config: SettingsFile, before: HookEntry[], after: HookEntry[]): void {
  const moves = before.flatMap((hook) => {
    const alike = (hooks: HookEntry[]) => hooks.filter((other) => isAlike(hook, other));
    const successor = alike(after)[alike(before).indexOf(hook)];
    const newKeys = successor ? keysOf(successor) : [];
    return keysOf(hook)
      .map((from, spelling) => ({ from, to: newKeys[spelling], record: valueAt(config.data, [...RECORDS, from]) }))
      .filter(({ from, to, record }) => from !== to && record !== undefined);
  });
  const affected = moves.flatMap(({ from, to }) => [from, to ?? from]);
  forgetTrust(config, affected);
  for (const { to, record } of moves) if (to) config.set([...RECORDS, to], record);
}

export function forgetTrust(config: SettingsFile, keys: string[]): void {
  const recorded = () => Object.keys(asRecord(valueAt(config.data, RECORDS)));
  for (const key of recorded().filter((each) => keys.includes(each))) {
    config.remove(recorded().length === 1 ? RECORDS : [...RECORDS, key]);
  }
}

/** Ours may move to the other file. The user's keep their file and their order. */
function isAlike(one: HookEntry, other: HookEntry): boolean {
  return one.event === other.event && one.isOurs === other.isOurs && (one.isOurs || one.file === other.file);
}

/** Codex resolves the links in its home's path only where CODEX_HOME is set. */
function keysOf({ file, event, group, position }: HookEntry): string[] {
  const resolved = path.join(fs.realpathSync.native(path.dirname(file)), path.basename(file));
  const place = `${event.replace(/\B[A-Z]/g, '_$&').toLowerCase()}:${group}:${position}`;
  return [file, resolved].map((spelling) => `${spelling}:${place}`);
}
