// Ticks on the extension host's thread and appends each long gap to the file that HOST_PROBE_FILE names. It stops once
// that file is gone, so that an idle host can be measured without it.
const fs = process.getBuiltinModule('node:fs');

const TICK_MS = 4;
const NOTABLE_MS = 10;

/** The second field of schedstat is how long this thread has waited for a core that other processes held. */
function sample() {
  const waitedMs = Number(fs.readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[1]) / 1e6;
  return { time: Date.now(), waitedMs };
}

exports.activate = () => {
  const file = process.env.HOST_PROBE_FILE;
  const record = (entry) => fs.appendFileSync(file, `${JSON.stringify(entry)}\n`);
  record({ processId: process.pid });
  let last = sample();
  const timer = setInterval(() => {
    if (!fs.existsSync(file)) return clearInterval(timer);
    const now = sample();
    const gapMs = now.time - last.time - TICK_MS;
    if (gapMs > NOTABLE_MS) record({ endedAt: now.time, gapMs, ownMs: gapMs - (now.waitedMs - last.waitedMs) });
    last = now;
  }, TICK_MS);
};
