import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readSession } from '../../src/agents/shared/history/read';
import { scratchFolder } from './isolate';

/** A made-up log of Claude Code's, written as steps: `claudeLog().user('Fix it').command('npm test', 'boom', 1)`. */
export function claudeLog(options = {}) {
  return new ClaudeLogBuilder(options);
}

class ClaudeLogBuilder {
  readonly lines: string[] = [];
  readonly threadId;
  readonly cwd;
  /** The record that the next one follows. Setting it back is a rewind. */
  tip = null;
  usedTokens = 20_000;
  private readonly model;
  private timeMs;

  constructor({
    cwd = '/work/shop',
    threadId = randomUUID(),
    model = 'claude-opus-5-6',
    startMs = Date.UTC(2026, 0, 12, 9),
  }) {
    Object.assign(this, { cwd, threadId, model, timeMs: startMs });
  }

  /** A line with no place in the conversation's tree. */
  line(fields) {
    this.lines.push(JSON.stringify(fields));
    return this;
  }

  record(type, fields = {}) {
    const [parentUuid, uuid, timestamp] = [this.tip, randomUUID(), new Date((this.timeMs += 1000)).toISOString()];
    const session = { entrypoint: 'cli', cwd: this.cwd, sessionId: this.threadId, version: '2.1.358' };
    this.tip = uuid;
    return this.line({ parentUuid, isSidechain: false, type, uuid, timestamp, ...session, ...fields });
  }

  user(content, marks = {}) {
    return this.record('user', { message: { role: 'user', content }, ...marks });
  }

  /** One block of a reply. */
  reply(block, stopReason, id = `msg_${this.lines.length}`) {
    const usage = { input_tokens: 10, cache_read_input_tokens: this.usedTokens - 60, output_tokens: 50 };
    const message = { id, role: 'assistant', model: this.model, content: [block], stop_reason: stopReason, usage };
    return this.record('assistant', { message });
  }

  say(text) {
    return this.reply({ type: 'text', text }, 'tool_use');
  }

  answer(text) {
    return this.reply({ type: 'text', text }, 'end_turn');
  }

  call(name, input, id = `toolu_${this.lines.length}`) {
    return this.reply({ type: 'tool_use', id, name, input }, 'tool_use');
  }

  result(id, content, { isError = false, ...fields } = {}) {
    return this.user([{ type: 'tool_result', tool_use_id: id, content, is_error: isError }], fields);
  }

  /** A call with its result. `fields` are `isError`, and those of the result's record, such as `toolUseResult`. */
  tool(name, input, content, fields = {}) {
    const id = `toolu_${this.lines.length}`;
    return this.call(name, input, id).result(id, content, fields);
  }

  command(command, output, exitCode = 0) {
    const content = exitCode === 0 ? output : `Exit code ${exitCode}\n${output}`;
    return this.tool('Bash', { command }, content, { isError: exitCode !== 0 });
  }

  readFile(file, text) {
    const lines = text.split('\n');
    const numbered = lines.map((line, index) => `${index + 1}\t${line}`).join('\n');
    const toolUseResult = { type: 'text', file: { startLine: 1, numLines: lines.length, totalLines: lines.length } };
    return this.tool('Read', { file_path: path.join(this.cwd, file) }, numbered, { toolUseResult });
  }

  edit(file, before, after, everywhere = false) {
    const input = { file_path: path.join(this.cwd, file), old_string: before, new_string: after };
    return this.tool('Edit', { ...input, replace_all: everywhere }, 'The file has been updated.');
  }

  attach(attachment) {
    return this.record('attachment', { attachment });
  }

  compact(summary, postTokens = 9000) {
    const compactMetadata = { trigger: 'auto', preTokens: this.usedTokens, postTokens };
    this.record('system', {
      subtype: 'compact_boundary',
      parentUuid: null,
      logicalParentUuid: this.tip,
      compactMetadata,
    });
    return this.user(summary, { isCompactSummary: true });
  }

  /** Writes the file outside Claude Code's folder, and returns its path. */
  write(folder = scratchFolder('log')) {
    const file = path.join(folder, `${this.threadId}.jsonl`);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(file, `${this.lines.join('\n')}\n`);
    return file;
  }

  /** Writes the file where Claude Code would, and returns its path. Writing again replaces it. */
  writeToHome(home = process.env.CLAUDE_CONFIG_DIR) {
    return this.write(path.join(home, 'projects', this.cwd.replace(/[^a-z\d]/gi, '-')));
  }

  read() {
    return readSession(this.write());
  }
}

/** What Claude Code gives a hook, with its fields in the order in which it writes them. */
export function hookInput(log: string, event: string, fields = {}, before = {}) {
  const session = { session_id: path.basename(log, '.jsonl'), transcript_path: log, cwd: path.dirname(log) };
  return JSON.stringify({ ...session, ...before, hook_event_name: event, ...fields });
}
