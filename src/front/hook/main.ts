// `packedin hook` by itself. Codex waits for each hook, and Node takes as long to parse the whole command line as to start.
import { runHook } from './run';

void runHook();
