import { member, type Json } from '../../model/json.ts';
import { sections } from '../../model/workflow/workflow.ts';
import { inputsSuppliedBy, inputsSuppliedIn } from '../check/template-names.ts';
import type { Reading } from './reads.ts';
import { refusal } from './refusal.ts';
import { ancestry, placeOfField, type Scoped, type Scopes } from './scopes.ts';

/** The innermost container that gives a step the input `name`. */
export function supplierOf(scoped: Scoped, name: string): Scoped | undefined {
  return ancestry(scoped).findLast((one) => one !== scoped && Object.hasOwn(inputsSuppliedBy(one.step), name));
}

/** Refuses a move after which an input such as `item` would come from elsewhere. One that nothing gave may gain a source. */
export function checkSupplied(document: Json, { scopes, sites }: Reading, now: Scopes): void {
  const sourceOf = (scoped: Scoped, name: string): { key: unknown; words: string } | undefined => {
    const supplier = supplierOf(scoped, name);
    if (supplier) return { key: supplier.step, words: `"${supplier.id}"` };
    if (Object.hasOwn(inputsSuppliedIn(sections[scoped.section]), name))
      return { key: 'cleanup', words: sections[scoped.section]! };
    return member(member(document, 'inputs'), name) === undefined
      ? undefined
      : { key: 'inputs', words: 'the workflow' };
  };
  for (const { step, path, chains = [] } of sites)
    for (const { root, segments } of chains) {
      const [name, reader] = [segments[0]?.name, now.get(step)];
      if (root !== 'inputs' || name === undefined || !reader) continue;
      const [old, fresh] = [scopes.get(step)!, reader].map((one) => sourceOf(placeOfField(one, path), name));
      if (!old || old.key === fresh?.key) continue;
      const instead = fresh ? `would get that of ${fresh.words} instead` : 'would have none there';
      throw refusal(
        `"${reader.id}" reads inputs.${name} of ${old.words}, and ${instead}. Change that in "${reader.id}" first.`,
      );
    }
}
