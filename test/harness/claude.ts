// The real Claude Code, started from an empty environment in a home of its own that knows only the stand-in.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { runCli } from './cli';
import { scratchFolder, useFreshHomes } from './isolate';
import { startMessagesStandIn, type MessagesReply } from './messages-stand-in';
import { runInTerminal } from './terminal';

const MADE_UP_KEY = 'a-key-that-only-the-stand-in-sees';

/** The program of each version under test. It comes in a package for this system, beside the one that is named. */
export const CLAUDE_PROGRAMS = { new: programOf('@anthropic-ai/claude-code'), old: programOf('claude-code-old') };

function programOf(name) {
  const paths = [path.resolve(__dirname, '../../node_modules', name)];
  const own = `@anthropic-ai/claude-code-${process.platform}-${process.arch}/package.json`;
  return path.join(path.dirname(require.resolve(own, { paths })), 'claude');
}

/**
 * Starts a stand-in, and points CLAUDE_CONFIG_DIR, PACKEDIN_HOME and PACKEDIN_CLAUDE of this process at a fresh offline
 * Claude Code. `settings` is its settings.json, and `variables` join its environment. Call `stop` when done.
 */
export async function startClaude({ version = 'new', project = '', settings = {}, variables = {} } = {}) {
  const standIn = await startMessagesStandIn();
  const { store, codexHome, claudeHome } = useFreshHomes();
  const cwd = project || scratchFolder('project');
  const program: string = CLAUDE_PROGRAMS[version];
  process.env.PACKEDIN_CLAUDE = program;
  const env = {
    ...{
      PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: scratchFolder('home'),
      TMPDIR: scratchFolder('tmp'),
    },
    ...{ CLAUDE_CONFIG_DIR: claudeHome, CODEX_HOME: codexHome, PACKEDIN_HOME: store, PACKEDIN_CLAUDE: program },
    ...{ ANTHROPIC_API_KEY: MADE_UP_KEY, ANTHROPIC_BASE_URL: standIn.url },
    // Without these it would call Anthropic's servers.
    ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' },
    ...variables,
  };
  fs.writeFileSync(path.join(claudeHome, 'settings.json'), JSON.stringify(settings, null, 2));
  fs.writeFileSync(path.join(claudeHome, '.claude.json'), JSON.stringify(afterFirstRun(cwd)));
  const sessions: ReturnType<typeof driveSession>[] = [];

  /** For helpers that add to this process's environment, of which nothing may reach Claude Code. */
  const onlyEnv = () => ({ ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])), ...env });

  function open(id, args) {
    const log = path.join(claudeHome, 'projects', cwd.replace(/[^a-z\d]/gi, '-'), `${id}.jsonl`);
    const streams = ['--print', '--input-format=stream-json', '--output-format=stream-json', '--verbose'];
    const session = driveSession(spawn(program, [...streams, ...args], { cwd, env }), standIn, id, log);
    sessions.push(session);
    return session;
  }

  return {
    standIn,
    /** All of Claude Code's environment. */
    env,
    home: claudeHome,
    store,
    project: cwd,
    program,
    /** A session in print mode, which takes one message after another. `args` are Claude Code's own. */
    startSession(args: string[] = [], id: string = randomUUID()) {
      return open(id, ['--session-id', id, ...args]);
    },
    resumeSession: (id: string, args: string[] = []) => open(id, ['--resume', id, ...args]),
    /** Runs `packedin setup --agent claude`, as a user does. */
    async connect() {
      const { status, stderr } = await runCli(['setup', '--agent', 'claude'], { env: onlyEnv() });
      if (status !== 0) throw new Error(stderr);
    },
    inTerminal: (args: string[]) =>
      runInTerminal({ program, args, cwd, env: { ...onlyEnv(), TERM: 'xterm-256color', SHELL: '/bin/sh' } }),
    async stop() {
      await Promise.all(sessions.map((session) => session.kill()));
      await standIn.stop();
    },
  };
}

/** What a user has agreed to by the time of their first prompt. */
function afterFirstRun(project) {
  return {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)] },
    projects: { [project]: { hasTrustDialogAccepted: true } },
  };
}

function driveSession(child, standIn, id: string, log: string) {
  const printed: Record<string, unknown>[] = [];
  const results = new EventEmitter();
  const exited = once(child, 'close');
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  readline.createInterface({ input: child.stdout }).on('line', (line) => {
    printed.push(JSON.parse(line));
    if (printed.at(-1).type === 'result') results.emit('result', printed.at(-1));
  });
  const send = (message) => void child.stdin.write(`${JSON.stringify(message)}\n`);
  const say = (content) => send({ type: 'user', message: { role: 'user', content } });
  async function nextResult() {
    const ended = exited.then(() => Promise.reject(new Error(`Claude Code ended: ${errors}`)));
    return (await Promise.race([once(results, 'result'), ended]))[0];
  }
  return {
    id,
    /** The log. It is written a moment behind, and is whole once the session is closed. */
    path: log,
    /** Every message that it has printed. */
    printed,
    /** Sends a message and does not wait, as in mid-turn. */
    say,
    nextResult,
    /** Runs a whole turn with one reply for each request, and gives its result. */
    turn(prompt, replies: MessagesReply[] = []) {
      standIn.script(...replies);
      say(prompt);
      return nextResult();
    },
    interrupt: () => send({ type: 'control_request', request_id: randomUUID(), request: { subtype: 'interrupt' } }),
    async close() {
      child.stdin.end();
      await exited;
    },
    async kill() {
      child.kill();
      await exited;
    },
  };
}
