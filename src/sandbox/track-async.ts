import { parse, tokTypes, type Node, type Token } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { TRACK } from './rejections.ts';

const HEAD = '(async function () {\n';
const REST = '...__batonArguments';

type Edit = { at: number; text: string; drops?: number };

/**
 * Makes each async function a plain one that hands its promise to the tracker, for there is no other way to come by that
 * promise. All stays on its line. Text that does not parse is left for QuickJS to refuse.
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
    if (!('async' in node) || !node.async || node.generator || node.start < HEAD.length) return;
    if (node.type === 'ArrowFunctionExpression')
      return void edits.push(
        { at: node.start, text: `(${REST}) => ${TRACK}((` },
        { at: node.end, text: `)(${REST}))` },
      );
    // A method's function begins at its parameters.
    const whole = text[node.start] === '(' ? ancestors.at(-2)! : node;
    const keyword = firstFrom(whole, ({ start, end }) => text.slice(start, end) === 'async');
    const opening = firstFrom(node, ({ type }) => type === tokTypes.parenL);
    const closing = tokens[indexes.get(node.body.start)! - 1]!;
    edits.push(
      { at: keyword.start, text: '', drops: 'async'.length },
      { at: opening.start, text: `(${REST}) { return ${TRACK}((async ` },
      { at: closing.end, text: ' =>' },
      { at: node.end, text: `)(${REST})) }` },
    );
  });

  let [result, taken] = ['', HEAD.length];
  for (const { at, text: inserted, drops = 0 } of edits.sort((one, other) => one.at - other.at)) {
    result += text.slice(taken, at) + inserted;
    taken = at + drops;
  }
  return result + text.slice(taken, HEAD.length + source.length);
}
