import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { repository, writeFiles } from '../../../harness/agent';
import { startCodex } from '../../../harness/codex';
import { trustHooks } from '../../../harness/connect';
import { packed } from '../../../harness/state';

const decision = (fields) => JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } });
const HOOK = `case "$1:$(cat)" in
before:*denied* | before:*'npm test'*) echo '${decision({ permissionDecision: 'deny', permissionDecisionReason: 'No' })}';;
before:*'cat filtered'*) echo '${decision({ permissionDecision: 'allow', updatedInput: { command: 'grep -v pin filtered' } })}';;
after:*'cat masked'*) printf %s '{"decision":"block","reason":"the first line of masked\\npin ?"}';;
esac`;
const FILES = Object.fromEntries(
  ['denied', 'masked', 'filtered'].map((name) => [name, `the first line of ${name}\npin walrus\nthe last line\n`]),
);

for (const version of ['new', 'old']) {
  describe(`the ${version} Codex, with a user's hooks that deny, mask and filter`, () => {
    let codex;
    before(async () => {
      codex = await startCodex({ version, project: repository(FILES) });
      const hook = (when) => [{ hooks: [{ type: 'command', command: `sh ${path.join(codex.home, 'hook')} ${when}` }] }];
      const hooks = { PreToolUse: hook('before'), PostToolUse: hook('after') };
      writeFiles(codex.home, { hook: HOOK, 'hooks.json': JSON.stringify({ hooks }) });
      await trustHooks(codex);
    });
    after(() => codex.stop());

    for (const [mode, model] of Object.entries({ 'code mode': 'gpt-5.6-sol', 'direct calls': 'gpt-5.5' }))
      it(`gives a pack nothing that they kept from the model, in ${mode}`, async () => {
        const thread = await codex.startThread({ model, sandbox: 'danger-full-access' });
        await thread.turn('Look around.', [
          ...['cat denied', 'cat masked', 'cat filtered', 'npm test'].map((command) => ({ command })),
          { patch: '*** Begin Patch\n*** Add File: denied.md\n+x\n*** End Patch' },
          { command: "sed -i.old 's/last/final/' masked filtered" },
          { text: 'Looked.' },
        ]);
        assert.doesNotMatch(JSON.stringify(codex.standIn.requests.at(-1).body), /walrus/);
        const { pack, evidence, state } = await packed(thread.path);
        const entries = fs.readdirSync(path.dirname(pack.handoffPath), { recursive: true, withFileTypes: true });
        for (const entry of entries.filter((one) => one.isFile()))
          assert.ok(!fs.readFileSync(path.join(entry.parentPath, entry.name)).includes('walrus'), entry.name);
        assert.match(evidence, /the first line of filtered/);
        assert.match(state.standing, /`npm test` \S+ did not run[^]*denied\.md \S+ did not run/);
        assert.doesNotMatch(state.standing, /test run|Failed/);
        assert.doesNotMatch(state.done, /denied/);
      });
  });
}
