import { asText, mapLeaves, member } from '../../model/json.ts';
import { settingSites } from '../../model/workflow/setting-sites.ts';
import { inputsSuppliedAt } from '../check/template-names.ts';
import { chainsInTemplate, withRenamed } from './chains.ts';
import { sitesOf, writeSite } from './reads.ts';
import { refusal } from './refusal.ts';
import { scopesOf } from './scopes.ts';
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
  for (const { path, text } of settingSites(draft.value))
    draft.apply({ op: 'set', path, value: withRenamed(text, chainsInTemplate(text), 'inputs', name, to) });
  for (const { step, id, path } of scopesOf(draft.value).values()) {
    const supplied = inputsSuppliedAt(draft.value, path);
    if (Object.hasOwn(supplied, name)) continue;
    for (const site of sitesOf(step)) {
      if (!site.chains && site.text.includes(name))
        throw refusal(`The script of "${id}" has a syntax error, so it cannot follow the new name. Mend it first.`);
      const text = withRenamed(site.text, site.chains ?? [], 'inputs', name, to);
      if (text === site.text) continue;
      if (Object.hasOwn(supplied, to))
        throw refusal(`"inputs.${to}" means something else in a step that uses "${name}". Pick another name.`);
      writeSite(site, text);
    }
  }
}
