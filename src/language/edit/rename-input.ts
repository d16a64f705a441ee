import { asText, mapLeaves, member } from '../../model/json.ts';
import { inputsSuppliedAt } from '../check/template-names.ts';
import { refusal } from './refusal.ts';
import { renameInStep } from './rename-step.ts';
import { allLists } from './step-lists.ts';
import type { Draft } from './text/draft.ts';

export function renameInput(draft: Draft, name: string, to: string): void {
  if (name === to) return;
  if (!/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(to)) {
    throw refusal('An input needs a name made of letters, digits, "_" and "-", such as "version".');
  }
  draft.apply({ op: 'rename', path: ['inputs', name], to });
  const secrets = member(draft.value, 'secrets');
  if (secrets) {
    draft.apply({
      op: 'set',
      path: ['secrets'],
      value: mapLeaves(secrets, (one) => (asText(one) === name ? to : one)),
    });
  }
  for (const located of allLists(draft.value).flat()) {
    const supplied = inputsSuppliedAt(draft.value, located.path);
    if (Object.hasOwn(supplied, name)) continue;
    const before = Object.hasOwn(supplied, to) && JSON.stringify(located.step);
    renameInStep(draft, located, { root: 'inputs', path: [name], to });
    if (before && before !== JSON.stringify(located.step)) {
      throw refusal(`"inputs.${to}" means something else in a step that uses "${name}". Pick another name.`);
    }
  }
}
