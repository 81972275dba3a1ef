// Only a hook can show the user a line. Another process leaves it here, and the thread's next hook takes it, even one
// that the launcher answers without Node. Whoever deletes the file has the line, so hooks that run together show it once.
import fs from 'node:fs/promises';
import { undefinedIfMissing } from '../../../support/errors';
import { writeFileAtomically } from '../../../support/files';
import { asString, parseJson } from '../../../support/json';
import { storePath } from '../../../support/locations';

const FILE_NAME = 'line-1';

/** It follows any line that has not been shown yet. */
export async function leaveLine(threadId: string, line: string): Promise<void> {
  const lines = [await takeLine(threadId), line].filter(Boolean).join('\n');
  await writeFileAtomically(storePath('compactions', threadId, FILE_NAME), `${JSON.stringify(lines)}\n`);
}

export async function takeLine(threadId: string): Promise<string | undefined> {
  const file = storePath('compactions', threadId, FILE_NAME);
  const take = async () => {
    const stored = await fs.readFile(file, 'utf8');
    await fs.unlink(file);
    return asString(parseJson(stored));
  };
  return take().catch(undefinedIfMissing);
}

/** The same for the launcher, in POSIX shell. The thread's id is in `$thread`. */
export const SHOW_LINE = `show_line() {
  file=$PACKEDIN_HOME/compactions/$thread/${FILE_NAME}
  [ -f "$file" ] && IFS= read -r line <"$file" && command -p rm -- "$file" || return 0
  printf '{"systemMessage":%s}\\n' "$line"
}`;
