import { asText } from '../../model/json.ts';
import type { Expression } from '../../model/templates/expression.ts';
import type { Reference } from '../../model/templates/references.ts';
import type { Placed } from '../lower/steps.ts';
import { stepNamed, type TemplateScope } from './template-scope.ts';
import { unknownName, type Fault } from './unknown-name.ts';

/** The texts that an expression compares the output `case` of the step `id` with. */
function comparedWithCase(expression: Expression, id: string): string[] {
  const within = (...parts: Expression[]): string[] => parts.flatMap((part) => comparedWithCase(part, id));
  if (expression.kind === 'not') return within(expression.operand);
  if (expression.kind === 'choice') return within(expression.test, expression.then, expression.otherwise);
  if (expression.kind !== 'binary') return [];
  const sides = [expression.left, expression.right];
  const isCase = (side: Expression): boolean =>
    side.kind === 'path' &&
    side.segments.length === 2 &&
    side.segments.every((segment, at) => segment.kind === 'literal' && segment.value === [id, 'case'][at]);
  if (!['==', '!='].includes(expression.operator) || !sides.some(isCase)) return within(...sides);
  return sides.flatMap((side) => (side.kind === 'literal' && typeof side.value === 'string' && side.value) || []);
}

/** A path that is well formed, but cannot give what its reader hopes for. */
export function checkFlowReference(
  { root, names: [id = '', ...rest], optional, site, placeholder }: Reference,
  reader: Placed,
  { lists }: TemplateScope,
): Fault | undefined {
  const target = root === 'steps' ? stepNamed(id, lists) : undefined;
  if (!target?.sound) return undefined;
  const [{ step }, output] = [target, rest.join('.')];
  if (step.type === 'branch' && output === 'case') {
    const known = step.cases.map((each) => asText(each.id));
    const wrong = comparedWithCase(placeholder.expression, id).find((name) => !known.includes(name));
    return wrong === undefined
      ? undefined
      : unknownName('bad-condition', `"${id}" has no case "${wrong}".`, wrong, known);
  }
  if (
    step.type === 'shell' &&
    output === 'url' &&
    !optional &&
    typeof step.ready !== 'string' &&
    step.ready?.log === undefined
  ) {
    const message = `"${id}" gives no "url". A service has one where its "ready" is a URL, or a "log" whose line holds one.`;
    return { code: 'unknown-output', severity: 'warning', message };
  }
  const endsRounds = site.path[0] === 'until' && output === 'data.approved' && reader.inner.includes(target);
  if (endsRounds && step.type === 'suspend' && step.onReject !== 'continue') {
    const message = `Rejecting "${id}" cancels the run, so no other round follows. Give that step "onReject: continue".`;
    return { code: 'bad-condition', severity: 'warning', message };
  }
  return undefined;
}
