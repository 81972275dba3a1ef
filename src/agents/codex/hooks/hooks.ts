import { existsSync } from 'node:fs';
import { asString } from '../../../support/json';
import type { Hooks } from '../../shared/hooks/hooks';
import { hookInputOf } from '../../shared/hooks/input';
import { parseRecord } from '../rollouts/records';
import { HOOK_TOOL, MANIFEST, pluginPath } from './plugin-files';

/** The input is left out of the tool's schema, so that only a script that was told how to show images passes it. */
const SHOW_IMAGES =
  'The pages are images, which a script must pass to image(). Run exactly this:\n' +
  'for (const item of (await tools.mcp__packedin__restore({ shows_images: true })).content) ' +
  "item.type === 'image' ? image(item) : text(item.text);\n" +
  'If you are not in a script, call restore with shows_images true.';

/** Most hooks never get there, and loading the reader of scripts would slow them all. */
const latestCalls = () => import('../tools/latest-calls');

export const hooks: Hooks = {
  read: hookInputOf,
  // A subagent has its parent's session id, so the thread is read from the rollout's name.
  inShell: 'thread=${call#*/rollout-????-??-??T??-??-??-}; thread=${thread%%[_.\\"]*}',
  toolName: (tool) => `mcp__packedin__${tool}`,
  callingThread(meta) {
    const threadId = asString(meta.threadId);
    return Promise.resolve(threadId === undefined ? undefined : { threadId });
  },
  namelessRemedy: 'Update Codex, or send the thread id as `_meta.threadId`.',
  compactionTimeIn(line) {
    const record = line.includes('"compacted"') ? parseRecord(line) : undefined;
    return record?.type === 'compacted' ? record.time : undefined;
  },
  trace: async (log) => (await latestCalls()).traceSinceCompaction(log),
  hookTool: () => (existsSync(pluginPath(MANIFEST)) ? HOOK_TOOL : undefined),
  scripts: {
    calledRestoreDirectly: async (log) => (await latestCalls()).calledRestoreDirectly(log),
    howToShowPages: SHOW_IMAGES,
  },
};
