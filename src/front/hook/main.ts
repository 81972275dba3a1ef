// `packedin hook` by itself. The agent waits for each hook, and Node takes as long to parse the whole command line as to start.
import { runHook } from './run';

void runHook();
