import { parse, type AnyNode, type CallExpression, type Program, type TemplateLiteral } from 'acorn';
import { simple } from 'acorn-walk';
import { isRecord } from '../../../support/json';

const DEEPEST_EXPRESSION = 24;
/** Constants can be joined into each other, which doubles the work at each level. */
const MOST_STEPS = 20_000;
const LONGEST_VALUE = 2_000_000;

export interface ScriptCall {
  name: string;
  /** The first argument. Any part of it that only running the script could tell is undefined. */
  argument: unknown;
  /** The argument as the script has it, if there is such a part. */
  computed?: string;
}

/** The `tools.name(...)` calls in a code-mode script, in the order written. The script is read and never run. */
export function findToolCalls(script: string): ScriptCall[] {
  try {
    const options = {
      ecmaVersion: 'latest',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
    } as const;
    return callsIn(parse(script, options), script);
  } catch {
    // A script that does not parse never ran either, so it called nothing.
    return [];
  }
}

function callsIn(program: Program, script: string): ScriptCall[] {
  const constants = new Map<string, AnyNode | undefined>();
  const calls: { name: string; node: CallExpression }[] = [];
  simple(program, {
    VariableDeclarator({ id, init }) {
      if (id.type === 'Identifier') constants.set(id.name, constants.has(id.name) ? undefined : (init ?? undefined));
    },
    AssignmentExpression({ left }) {
      if (left.type === 'Identifier') constants.set(left.name, undefined);
    },
    CallExpression(node) {
      const { callee } = node;
      if (callee.type !== 'MemberExpression' || nameOf(callee.object) !== 'tools') return;
      const name = callee.computed && callee.property.type !== 'Literal' ? undefined : nameOf(callee.property);
      if (name) calls.push({ name, node });
    },
  });
  const evaluator = new ConstantEvaluator(constants);
  return calls
    .sort((one, other) => one.node.start - other.node.start)
    .map(({ name, node }) => {
      const [given] = node.arguments;
      const gapsBefore = evaluator.gaps;
      const argument = evaluator.valueOf(given, 0);
      const isComputed = given && evaluator.gaps > gapsBefore;
      return { name, argument, ...(isComputed && { computed: script.slice(given.start, given.end) }) };
    });
}

function nameOf(node: AnyNode): string | undefined {
  if (node.type === 'Identifier') return node.name;
  return node.type === 'Literal' && typeof node.value === 'string' ? node.value : undefined;
}

/** Works out literals, and the constants, templates and joins that are built from them. */
class ConstantEvaluator {
  /** How many expressions it could not work out. */
  gaps = 0;
  private steps = 0;

  constructor(private readonly constants: Map<string, AnyNode | undefined>) {}

  valueOf(node: AnyNode | null | undefined, depth: number): unknown {
    const value = this.evaluate(node, depth);
    if (value === undefined) this.gaps++;
    return value;
  }

  private evaluate(node: AnyNode | null | undefined, depth: number): unknown {
    if (!node || depth > DEEPEST_EXPRESSION || ++this.steps > MOST_STEPS) return undefined;
    const inner = (child: AnyNode | null | undefined) => this.valueOf(child, depth + 1);
    switch (node.type) {
      case 'Literal':
        return node.regex || node.bigint ? undefined : node.value;
      case 'Identifier':
        return inner(this.constants.get(node.name));
      case 'ArrayExpression':
        return node.elements.map(inner);
      case 'ObjectExpression':
        return Object.fromEntries(
          node.properties.flatMap((property) => {
            if (property.type === 'Property') return [[nameOf(property.key) ?? '', inner(property.value)]];
            const spread = inner(property.argument);
            return isRecord(spread) ? Object.entries(spread) : [];
          }),
        );
      case 'TemplateLiteral':
        return template(node, 'cooked', inner);
      case 'TaggedTemplateExpression':
        return node.tag.type === 'MemberExpression' && nameOf(node.tag.property) === 'raw'
          ? template(node.quasi, 'raw', inner)
          : undefined;
      case 'BinaryExpression':
        return node.operator === '+' ? joined([inner(node.left), inner(node.right)], '') : undefined;
      case 'CallExpression': {
        const isJoin = node.callee.type === 'MemberExpression' && nameOf(node.callee.property) === 'join';
        return isJoin && 'object' in node.callee
          ? joined(inner(node.callee.object), inner(node.arguments[0]))
          : undefined;
      }
      default:
        return undefined;
    }
  }
}

function template(node: TemplateLiteral, form: 'raw' | 'cooked', evaluate: (child: AnyNode) => unknown): unknown {
  const pieces = node.quasis.flatMap((quasi, index) => {
    const expression = node.expressions[index];
    return [quasi.value[form], expression ? evaluate(expression) : ''];
  });
  return joined(pieces, '');
}

function joined(pieces: unknown, separator: unknown): string | undefined {
  if (!Array.isArray(pieces) || typeof separator !== 'string') return undefined;
  if (!pieces.every((piece) => typeof piece === 'string' || typeof piece === 'number')) return undefined;
  const text = pieces.join(separator);
  return text.length <= LONGEST_VALUE ? text : undefined;
}
