import javascript from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of `src`. Each imports only from those before it. docs/architecture.md gives the reasons. */
const LAYERS = ['support', 'core', 'agents', 'features', 'front'];
const DEPTHS = [1, 2, 3, 4, 5];

/** Only an import that climbs all the way to `src` changes layer, so the rule depends on a file's depth. */
function layerRules(layer, depth) {
  const above = LAYERS.slice(LAYERS.indexOf(layer) + 1);
  const patterns = [
    { regex: '^vscode$', message: 'Only src/front/extension imports vscode.' },
    ...above.map((other) => ({
      regex: `^(\\.\\./){${depth}}${other}/`,
      message: `src/${layer} may not import src/${other}.`,
    })),
  ];
  const lazyImports = above.map((other) => ({
    selector: `ImportExpression[source.value=/^(\\.\\.\\x2f){${depth}}${other}\\x2f/]`,
    message: `src/${layer} may not import src/${other}.`,
  }));
  return {
    files: [`src/${layer}/${'*/'.repeat(depth - 1)}*.ts`],
    ignores: ['src/front/extension/**'],
    rules: { 'no-restricted-imports': ['error', { patterns }], 'no-restricted-syntax': ['error', ...lazyImports] },
  };
}

const OUTSIDE_THE_LAYERS = {
  files: ['src/**/*.ts'],
  ignores: LAYERS.map((layer) => `src/${layer}/**`),
  rules: {
    'no-restricted-syntax': ['error', { selector: 'Program', message: `Put it in one of ${LAYERS.join(', ')}.` }],
  },
};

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
  LAYERS.flatMap((layer) => DEPTHS.map((depth) => layerRules(layer, depth))),
  OUTSIDE_THE_LAYERS,
);
