import type { Agent } from '../agent';
import { hooks } from './hooks/hooks';
import { claudePath, HOME_VARIABLE, listLogs, readMeta, threadIdInName } from './logs/files';
import { imagesIn, readNames, readStatus, sight } from './logs/glance';
import { percentLeft, profileOf } from './models';

export const claude: Agent = {
  id: 'claude',
  name: 'Claude Code',
  homeVariable: HOME_VARIABLE,
  threadVariable: 'CLAUDE_CODE_SESSION_ID',
  editorExtension: 'anthropic.claude-code',
  resumeWords: 'claude --resume',
  programSetting: 'claudePath',
  keepsUserMessages: false,
  home: claudePath,
  hooks,
  limits: async () => (await import('./limits/thread-limits')).limits,
  threads: async () => (await import('./threads/threads')).claudeThreads,
  profileOf,
  percentLeft,
  logs: {
    place: () => ({ folder: claudePath('projects'), depth: 1 }),
    list: listLogs,
    threadIdInName,
    readMeta,
    readStatus,
    readNames,
    sight,
    imagesIn,
    reader: () => import('./logs/reader'),
  },
  connector: async () => (await import('./setup/connection')).claudeConnector,
  settingsFiles: () => [claudePath('settings.json')],
  instructionFiles: ['CLAUDE.md', '.claude/CLAUDE.md'],
  prompt: {
    processName: /^claude(?:\.exe)?$/i,
    withoutPrompt: /\s(?:-p|--print|auth|mcp|plugins?|install|update|doctor|setup-token)(?:\s|$)/,
  },
};
