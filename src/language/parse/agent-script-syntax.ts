import { parse, type AnyNode, type Program } from 'acorn';
import { full } from 'acorn-walk';
import type { ScriptFault, Span } from './source-document.ts';
import { unknownOptions } from './unknown-options.ts';

const NO_IMPORT = 'A script cannot import. Write its helpers in the script, and leave files and programs to an agent.';
const TYPESCRIPT = /^\s*(export\s+)?(interface|type|enum|declare)\s+\w|[\w)?]:\s*[\w{[]|\sas\s+\w|\w<\w+(\[\])?>|\w!\./;

export const faultAt = ({ start, end }: Span, code: string, message: string): ScriptFault => ({
  code,
  message,
  start,
  end,
});

function syntaxFault(text: string, { pos = 0, message }: Error & { pos?: number }): ScriptFault {
  const start = Math.max(0, Math.min(pos, text.trimEnd().length - 1));
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start).slice(-12);
  const near = before + text.slice(start, start + 20).split('\n', 1)[0]!;
  const hint = TYPESCRIPT.test(near) ? ' If this is TypeScript, remove the types: a script is plain JavaScript.' : '';
  const reason = message.replace(/ \(\d+:\d+\)$/, '');
  return faultAt({ start, end: start + 1 }, 'bad-script', `The script has a syntax error: ${reason}.${hint}`);
}

/** The name of a call whose result would differ in a replay. */
function nondeterministicCall(node: AnyNode): string | undefined {
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return undefined;
  const { callee } = node;
  if (callee.type === 'Identifier')
    return callee.name === 'Date' && node.arguments.length === 0 ? 'new Date()' : undefined;
  if (callee.type !== 'MemberExpression' || callee.computed) return undefined;
  const name = [callee.object, callee.property].map((part) => (part.type === 'Identifier' ? part.name : '')).join('.');
  return name === 'Date.now' || name === 'Math.random' ? `${name}()` : undefined;
}

function faultOf(node: AnyNode): ScriptFault | undefined {
  if (node.type.startsWith('Import') && /Declaration|Expression/.test(node.type))
    return faultAt(node, 'script-import', NO_IMPORT);
  if (node.type === 'MetaProperty' && node.meta.name === 'import') return faultAt(node, 'script-import', NO_IMPORT);
  const name = nondeterministicCall(node);
  if (!name) return undefined;
  const message = `${name} throws in a script, since a resumed run would get another value. Pass the value in args.`;
  return { ...faultAt(node, 'unrepeatable', message), severity: 'warning' };
}

/** The caller validates `exports`. With a syntax error there is no `program`. */
export function parseAgentScript(text: string): { program?: Program; exports: AnyNode[]; faults: ScriptFault[] } {
  try {
    const program = parse(text, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true });
    const faults = unknownOptions(program);
    full(program, (node) => {
      const fault = faultOf(node);
      if (fault) faults.push(fault);
    });
    return { program, exports: program.body.filter(({ type }) => type.startsWith('Export')), faults };
  } catch (error) {
    return { exports: [], faults: [syntaxFault(text, error as Error)] };
  }
}

/** What is wrong with the `source` of a script step. */
export function sourceFaults(source: string): ScriptFault[] {
  const { exports, faults } = parseAgentScript(source);
  const message = 'A script step exports nothing. Its "phases" go beside "source", and it ends with "return".';
  return [...faults, ...exports.map((node) => faultAt(node, 'script-export', message))];
}
