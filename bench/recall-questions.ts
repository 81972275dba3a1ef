// Model-labelled questions about real sessions, written from an outline of each before any search was run. A question
// is asked of the session up to an address, and is answered by the events at any of the addresses after it.
type Question = [query: string, upTo: string, answers: string];

export const TUNING: Record<string, Question[]> = {
  'corpus/public/v136-cli-compact1.jsonl': [
    ['why does the test fail', 'a292', 'a292'],
    ['why does the test fail', 'a595', 'a595'],
    ['failing test', 'a677', 'a677'],
    ['last test error', 'a1119', 'a1119'],
    ['do the tests pass', 'a1148', 'a1135 a1148'],
    ['go test result', 'a1766', 'a1766'],
    ['TestTreeSitterParserPostgresMigrationEntities', 'a677', 'a677'],
    ['git status', 'a1815', 'a1809-a1815'],
    ['which branch did we create', 'a1819', 'a1785-a1819'],
    ['what does task B ask for', 'a1819', 'a1287'],
    ['confidence of direct CALLS', 'a1819', 'a1660-a1769'],
  ],
  'corpus-claude/sessions/cli-2.1.33-c1-03a1382e.jsonl': [
    ['which linear issue tracks the fix', 'a901', 'a862-a889'],
    ['is ENT-241 still open', 'a901', 'a878-a889'],
    ['should we set gc.auto 0', 'a235', 'a216 a221'],
    ['which hook changes the index', 'a728', 'a638-a640 a710 a728'],
    ['which commit added sessionHasNewContentFromLiveTranscript', 'a901', 'a755-a769 a862-a870'],
    ['how to recover the corrupted index', 'a235', 'a45 a59 a203-a216 a222'],
  ],
  'corpus-claude/sessions/cli-2.1.25-c1-67d765b5.jsonl': [
    ['why does the test fail', 'a230', 'a230'],
    ['which test fails', 'a286', 'a281 a286'],
    ['do the tests pass', 'a312', 'a302 a305 a312'],
    ['lint result', 'a312', 'a311 a312'],
    ['what should the prompts in explain be scoped to', 'a360', 'a127 a312 a360'],
  ],
};

export const HELD_OUT: Record<string, Question[]> = {
  'corpus/public/v118-cli-compact1-aborts.jsonl': [
    ['why does the test fail', 'a890', 'a890'],
    ['why is the build failing', 'a1276', 'a1276'],
    ['what is the current test failure', 'a959', 'a959'],
    ['compile error', 'a1461', 'a1461'],
    ['are the tests passing now', 'a1607', 'a1604 a1607'],
    ['TestResolveAuthMethodRefreshesExpiredEntireDBToken', 'a890', 'a890'],
    ['git status', 'a1727', 'a1722-a1727'],
    ['default branch of kubernetes', 'a1731', 'a611'],
    ['where does entiredb auth login write', 'a1731', 'a712'],
    ['name of the repo on the backend', 'a1731', 'a178'],
    ['how does the follow-up tags sync work now', 'a1553', 'a1522'],
    ['when is the benchmark output printed', 'a1047', 'a996 a1047'],
  ],
  'corpus/public/v142-cli-compact2-small-window.jsonl': [
    ['should issue 950 be discarded', 'a495', 'a251 a259 a495'],
    ['which PR did we open', 'a533', 'a520-a528'],
    ['why are the vscode issues stale', 'a495', 'a198 a246'],
  ],
  'corpus-claude/sessions/cli-2.1.39-c1-4f8c1176.jsonl': [
    ['which test failed', 'a235', 'a235'],
    ['do the tests pass', 'a361', 'a283 a353 a361'],
  ],
  'corpus-claude/sessions/cli-2.1.32-c1-3ae3ab59.jsonl': [
    ['what should the integration test check', 'a355', 'a329 a355'],
    ['do we need the auto strategy test', 'a456', 'a456'],
    ['lint issues', 'a324', 'a323'],
  ],
  'corpus-claude/sessions/cli-2.1.36-c1-53ea1606.jsonl': [
    ['how were the merge conflicts resolved', 'a364', 'a355'],
    ['which branch has the rename', 'a230', 'a200-a217'],
  ],
};
