import { parse, tokTypes, type Function as FunctionNode, type Node, type Token } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { TRACKER } from './prelude.ts';

const HEAD = '(async function () {\n';

type Edit = { at: number; text: string; drops?: number };

/** A parameter list that forwards every argument, and gives the wrapper the same `length` as the function inside. */
function forwardingParameters({ params }: FunctionNode): string {
  const uncounted = params.findIndex(({ type }) => type === 'AssignmentPattern' || type === 'RestElement');
  const counted = uncounted < 0 ? params : params.slice(0, uncounted);
  return `(${[...counted.map((_, index) => `__baton${index}`), '...__batonRest'].join()})`;
}

/**
 * Rewrites a script so that each `new Promise`, and each async function's promise, is passed to the tracker of unhandled
 * rejections. For that an async function is wrapped in a plain one. Line numbers and the ends of statements are kept, since
 * a script may leave out its semicolons. Text that does not parse is left for QuickJS to refuse.
 */
export function trackAsync(source: string): string {
  const text = `${HEAD}${source}\n})`;
  const tokens: Token[] = [];
  let program: Node;
  try {
    program = parse(text, { ecmaVersion: 'latest', onToken: tokens });
  } catch {
    return source;
  }
  const indexes = new Map(tokens.map(({ start }, index) => [start, index]));
  const firstFrom = ({ start }: Node, fits: (token: Token) => boolean): Token => {
    let index = indexes.get(start)!;
    while (!fits(tokens[index]!)) index++;
    return tokens[index]!;
  };

  const edits: Edit[] = [];
  fullAncestor(program, (node, _, ancestors) => {
    if (node.type === 'NewExpression' && node.callee.type === 'Identifier' && node.callee.name === 'Promise')
      return void edits.push({ at: node.start, text: `${TRACKER}(` }, { at: node.end, text: ')' });
    if (!('async' in node) || !node.async || node.generator || node.start < HEAD.length) return;
    const parameters = forwardingParameters(node);
    const [open, close] = [`{ return ${TRACKER}((`, { at: node.end, text: `)${parameters}) }` }];
    if (node.type === 'ArrowFunctionExpression')
      return void edits.push({ at: node.start, text: `${parameters} => ${open}` }, close);
    // A method's function begins at its parameters.
    const whole = text[node.start] === '(' ? ancestors.at(-2)! : node;
    const keyword = firstFrom(whole, ({ start, end }) => text.slice(start, end) === 'async');
    const opening = firstFrom(node, ({ type }) => type === tokTypes.parenL);
    const closing = tokens[indexes.get(node.body.start)! - 1]!;
    const endsField = whole.type === 'MethodDefinition' && keyword.start === whole.start;
    edits.push(
      { at: keyword.start, text: endsField ? ';' : '', drops: 'async'.length },
      { at: opening.start, text: `${parameters} ${open}async ` },
      { at: closing.end, text: ' =>' },
      close,
    );
  });

  let [result, taken] = ['', HEAD.length];
  for (const { at, text: inserted, drops = 0 } of edits.sort((one, other) => one.at - other.at)) {
    result += text.slice(taken, at) + inserted;
    taken = at + drops;
  }
  return result + text.slice(taken, HEAD.length + source.length);
}
