import javascript from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const CORE = ['support', 'session', 'state', 'pages', 'checkpoint', 'pack', 'recall', 'codex', 'library', 'memory'];
const FEATURES = [...CORE, 'handoff', 'calibration', 'voice', 'doctor', 'sample'];

/** Each folder of `src` with the folders that it may import. docs/architecture.md gives the reasons. */
const LAYERS = {
  support: [],
  session: ['support'],
  state: ['support', 'session'],
  pages: ['support'],
  checkpoint: ['support', 'session', 'state'],
  pack: ['support', 'session', 'state', 'pages', 'checkpoint'],
  recall: ['support', 'session', 'state', 'pages', 'pack'],
  codex: ['support', 'session'],
  library: ['support'],
  memory: ['support', 'session', 'state', 'checkpoint', 'library'],
  handoff: CORE,
  calibration: [...CORE, 'handoff'],
  voice: ['support', 'session', 'state', 'codex'],
  doctor: [...CORE, 'handoff'],
  sample: ['support'],
  mcp: FEATURES,
  hook: FEATURES,
  cli: [...FEATURES, 'mcp', 'hook'],
  extension: FEATURES,
};

/** Depth tells `src/memory` from `src/extension/memory`: only an import that climbs to `src` changes layer. */
function layerRules(layer, depth) {
  const forbidden = Object.keys(LAYERS).filter((other) => other !== layer && !LAYERS[layer].includes(other));
  const patterns = [
    { regex: `^(\\.\\./){${depth}}(${forbidden.join('|')})/`, message: `src/${layer} may not import that folder.` },
    ...(layer === 'extension' ? [] : [{ regex: '^vscode$', message: 'Only src/extension imports vscode.' }]),
  ];
  return {
    files: [`src/${layer}/${'*/'.repeat(depth - 1)}*.ts`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default typescript.config(
  { ignores: ['dist', '.vscode-test', 'test-results'] },
  javascript.configs.recommended,
  {
    files: ['src/**/*.ts', 'webview-ui/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      'max-lines-per-function': ['error', { max: 60, skipComments: true, skipBlankLines: true }],
      'max-lines': ['error', 400],
    },
  },
  {
    files: ['{test,bench,scripts}/**/*.{ts,mjs,cjs}', '*.mjs'],
    extends: [typescript.configs.recommended],
    languageOptions: { globals: { ...globals.node, ...globals.mocha } },
  },
  { rules: { eqeqeq: 'error' } },
  Object.keys(LAYERS).flatMap((layer) => [1, 2, 3].map((depth) => layerRules(layer, depth))),
);
