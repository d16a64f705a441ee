import { asText, mapLeaves, member } from '../../model/json.ts';
import { cleanupInputs, itemInputs } from '../check/template-names.ts';
import { refusal } from './refusal.ts';
import { follow } from './rename-step.ts';
import { allLists, type Located } from './step-lists.ts';
import type { Draft } from './text/draft.ts';

/** Inside an iterator and after a failure, Baton supplies some inputs itself, and those hide the workflow's own. */
function isSupplied(name: string, { path }: Located): boolean {
  return Object.hasOwn({ ...(path.length > 2 && itemInputs), ...(path[0] !== 'steps' && cleanupInputs) }, name);
}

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
    if (isSupplied(name, located)) continue;
    const before = isSupplied(to, located) && JSON.stringify(located.step);
    follow(draft, located, { root: 'inputs', path: [name], to });
    if (before && before !== JSON.stringify(located.step)) {
      throw refusal(`"inputs.${to}" means something else in a step that uses "${name}". Pick another name.`);
    }
  }
}
