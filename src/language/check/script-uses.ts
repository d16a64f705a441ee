import { parse, type AnyNode } from 'acorn';
import { full } from 'acorn-walk';

export interface ScriptUses {
  agents: boolean;
  mcp: boolean;
  workflows: boolean;
  writes: boolean;
  /** The ids and paths that stand written out in calls of `workflow`. */
  named: string[];
}

function nameIn(node: AnyNode | undefined): string | undefined {
  if (node?.type === 'Literal' && typeof node.value === 'string') return node.value;
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0]!.value.cooked!;
  const first = node?.type === 'ObjectExpression' ? node.properties[0] : undefined;
  return first?.type === 'Property' ? nameIn(first.value) : undefined;
}

/** What a script may do, by the names in its code. Comments and prompts do not count. */
export function usesOf({ source, editsWorkspace }: { source: string; editsWorkspace?: boolean }): ScriptUses {
  const [used, declared, written] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const named: string[] = [];
  try {
    const tree = parse(`(async function () {\n${source}\n})`, { ecmaVersion: 'latest' });
    full(tree, (node, _, type) => {
      if (node.type === 'Identifier') (type === 'VariablePattern' ? declared : used).add(node.name);
      if (node.type === 'CallExpression' && node.callee.type === 'Identifier') {
        written.add(`${node.callee.name}()`);
        const name = node.callee.name === 'workflow' && nameIn(node.arguments[0]);
        if (name) named.push(name);
      }
      if (node.type === 'Property' && node.key.type === 'Identifier') written.add(node.key.name);
      if (node.type === 'Property' && node.key.type === 'Literal') written.add(String(node.key.value));
    });
  } catch {
    // A script with a syntax error uses nothing: it only fails.
  }
  // A variable may share a global's name, as in `for (const agent of list)`.
  const uses = (name: string): boolean => written.has(`${name}()`) || (used.has(name) && !declared.has(name));
  const agents = uses('agent') || uses('spawnSession');
  const mayEdit =
    editsWorkspace === true || ['write', 'worktree', 'isolation', 'agent'].some((name) => written.has(name));
  const mcp = uses('mcp');
  return { agents, mcp, named, workflows: uses('workflow'), writes: (agents && mayEdit) || uses('merge') || mcp };
}
