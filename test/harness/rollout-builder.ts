import path from 'node:path';
import { RolloutWriter } from '../../src/features/sample/rollout-writer';
import { readSession } from '../../src/agents/shared/history/read';
import { scratchFolder } from './isolate';

/** A made-up rollout, written as steps: `rollout().user('Fix it').command('npm test', 'boom', 1).answer('No.')`. */
export function rollout(options = {}) {
  return new RolloutBuilder(options);
}

const newestByHome = new Map();

class RolloutBuilder extends RolloutWriter {
  private readonly hasClock;

  constructor(options) {
    super(options);
    this.hasClock = 'clock' in options;
  }

  /** A code-mode call whose script printed each of `printed`. */
  script(code, printed = [], header = 'Script completed') {
    const parts = [`${header}\nWall time 0.1 seconds\nOutput:\n`, ...printed];
    return this.customTool(
      'exec',
      code,
      parts.map((text) => ({ type: 'input_text', text })),
    );
  }

  /** A message in the user's role that the user did not type. */
  inject(text) {
    return this.item({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
  }

  /** Writes the file outside any Codex home, and returns its path. */
  write() {
    return this.writeInto(scratchFolder('rollout'));
  }

  /** Writes the file where Codex would, and returns its path. Writing again replaces it. */
  writeToHome(home = process.env.CODEX_HOME, day = '2026/01/12') {
    if (!this.hasClock) this.becomeNewestIn(home);
    return this.writeInto(path.join(home, 'sessions', day));
  }

  /** Sessions rank by their last records. These all start on one morning, so the last to be written is made to end last. */
  private becomeNewestIn(home) {
    const [stamp, time] = /^\{"timestamp":"([^"]+)"/.exec(this.lines.at(-1)) ?? [];
    const newest = newestByHome.get(home);
    const timeMs = Math.max(Date.parse(time), newest?.timeMs ?? 0);
    if (!timeMs) return;
    if (newest && newest.threadId !== this.threadId) {
      this.lines.push(this.lines.pop().replace(stamp, `{"timestamp":"${new Date(timeMs + 1).toISOString()}"`));
    }
    newestByHome.set(home, { threadId: this.threadId, timeMs: timeMs + 1 });
  }

  read() {
    return readSession(this.write());
  }
}
