// `packedin mcp` by itself. Codex waits only about a second for the list of tools.
// With a plain import, esbuild would run the SDK before the zod that it shares with the tools' lazily loaded work.
void import('./server').then(({ serveMcp }) => serveMcp());
