import type { Agent } from '../agent';
import { codexPath } from './home';
import { CODEX_PROFILE } from './models';
import { hooks } from './hooks/hooks';
import { currency, findMoved, isArchived, listRollouts } from './rollouts/files';
import { imagesIn, readNames, sight, THREAD_NAMES_FILE } from './rollouts/glance';
import { idsInName, readMeta } from './rollouts/meta';
import { percentLeft, readStatus } from './rollouts/status';

export const codex: Agent = {
  id: 'codex',
  name: 'Codex',
  homeVariable: 'CODEX_HOME',
  threadVariable: 'CODEX_THREAD_ID',
  editorExtension: 'openai.chatgpt',
  resumeWords: 'codex resume',
  programSetting: 'codexPath',
  keepsUserMessages: true,
  home: codexPath,
  hooks,
  limits: async () => (await import('./limits/thread-limits')).limits,
  profileOf: () => CODEX_PROFILE,
  percentLeft,
  logs: {
    place: () => ({ folder: codexPath('sessions'), depth: 3, namesFile: codexPath(THREAD_NAMES_FILE) }),
    list: ({ includeArchived = false }) => listRollouts(includeArchived),
    threadIdInName: (file) => idsInName(file).threadId,
    readMeta,
    readStatus,
    readNames,
    sight,
    imagesIn,
    reader: () => import('./rollouts/reader'),
    moves: { find: findMoved, isArchived, currency },
  },
  threads: async () => (await import('./threads/threads')).codexThreads,
  connector: async () => (await import('./setup/connection')).codexConnector,
  settingsFiles: () => [codexPath('config.toml'), codexPath('hooks.json')],
  prompt: {
    // Release archives name the program after its platform, such as `codex-aarch64-apple-darwin`.
    processName: /^codex(?:-(?:x86_64|aarch64).*|\.exe)?$/i,
    withoutPrompt:
      /\s(?:e|exec|exec-server|review|login|mcp|mcp-server|app-server|remote-control|sandbox|queue|update|doctor|debug)(?:\s|$)/,
    queue: async (...message) => (await import('./queue')).queueMessage(...message),
  },
};
