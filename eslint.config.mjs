import javascript from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of `src`. Each imports only from those before it. docs/architecture.md gives the reasons. */
const LAYERS = ['support', 'core', 'agents', 'features', 'front'];
const DEPTHS = [1, 2, 3, 4, 5];

/** Each has a folder in `src/agents`, and that name is its id. */
const AGENTS = ['codex', 'claude'];

function forbid(files, imports, syntax = []) {
  const lazyImports = imports.map(({ regex, message }) => ({
    selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\x2f')}/]`,
    message,
  }));
  const rules = {
    'no-restricted-imports': ['error', { patterns: imports }],
    'no-restricted-syntax': ['error', ...lazyImports, ...syntax],
  };
  return { files: [files], ignores: ['src/agents/list.ts'], rules };
}

/** Only an import that climbs all the way to `src` changes layer, so the rule depends on a file's depth. */
function layerImports(layer, depth) {
  return LAYERS.slice(LAYERS.indexOf(layer) + 1).map((other) => ({
    regex: `^(\\.\\./){${depth}}${other}/`,
    message: `src/${layer} may not import src/${other}.`,
  }));
}

function agentImports(agents) {
  return { regex: `/(${agents.join('|')})(/|$)`, message: "Only src/agents/list.ts imports from an agent's folder." };
}

const VSCODE = { regex: '^vscode$', message: 'Only src/front/extension imports vscode.' };

const BRANCH_ON_AGENT = {
  selector: `:matches(BinaryExpression, SwitchCase) > Literal[value=/^(${AGENTS.join('|')})$/]`,
  message: 'Ask the agent what it can do, and not which one it is.',
};

/** A later entry replaces an earlier one's rules for the files that both match. */
function importRules(depth) {
  const below = (folder, levels = 1) => `src/${folder}/${'*/'.repeat(Math.max(0, depth - levels))}*.ts`;
  const everywhere = LAYERS.map((layer) =>
    forbid(below(layer), [VSCODE, agentImports(AGENTS), ...layerImports(layer, depth)], [BRANCH_ON_AGENT]),
  );
  const inAgents = AGENTS.map((agent) => {
    const others = agentImports(AGENTS.filter((other) => other !== agent));
    return forbid(below(`agents/${agent}`, 2), [VSCODE, others, ...layerImports('agents', Math.max(2, depth))]);
  });
  return [...everywhere, ...inAgents, forbid(below('front/extension', 2), [agentImports(AGENTS)], [BRANCH_ON_AGENT])];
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
  DEPTHS.flatMap(importRules),
  OUTSIDE_THE_LAYERS,
);
