// `packedin mcp` by itself. Codex waits only about a second for the list of tools.
import { serveMcp } from './server';

serveMcp();
