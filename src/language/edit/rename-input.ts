import { asText, mapLeaves, member, type JsonObject } from '../../model/json.ts';
import { settingSites } from '../../model/workflow/setting-sites.ts';
import { inputsSuppliedAt } from '../check/template-names.ts';
import { chainsInScript, chainsInTemplate, takesMember, withRenamed } from './chains.ts';
import { sitesOf, writeSite, type Site } from './reads.ts';
import { refusal } from './refusal.ts';
import { scopesOf } from './scopes.ts';
import type { Draft } from './text/draft.ts';

/** A script step that is given no `args` has the inputs by that name. */
function argsSite(step: JsonObject): Site | undefined {
  const { source: text, args } = step;
  if (args !== undefined || typeof text !== 'string' || !/\bargs\b/.test(text)) return undefined;
  return { step, path: ['source'], text, kind: 'script', chains: chainsInScript(text, 'args') };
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
  for (const { path, text } of settingSites(draft.value))
    draft.apply({ op: 'set', path, value: withRenamed(text, chainsInTemplate(text), 'inputs', name, to) });
  for (const { step, id, path } of scopesOf(draft.value).values()) {
    const supplied = inputsSuppliedAt(draft.value, path);
    if (Object.hasOwn(supplied, name)) continue;
    const args = argsSite(step);
    // An input named `args`, given alone, is all of a script's `args`.
    if (args && [name, to].includes('args'))
      throw refusal(`An input named "args" changes what the script of "${id}" gets. Give that step its args first.`);
    for (const site of [...sitesOf(step).filter(({ path }) => path[0] !== args?.path[0]), ...(args ? [args] : [])]) {
      if (!site.chains && site.text.includes(name))
        throw refusal(`The script of "${id}" has a syntax error, so it cannot follow the new name. Mend it first.`);
      const text = withRenamed(site.text, site.chains ?? [], 'inputs', name, to);
      const chains = site.chains?.filter(({ root }) => root === 'inputs') ?? [];
      const isHidden = (site === args && chains.length === 0) || chains.some(({ segments }) => segments.length === 0);
      if (site.kind === 'script' && isHidden && takesMember(text, name))
        throw refusal(
          `The script of "${id}" reads "${name}" in a way that cannot follow it. Change that script first.`,
        );
      if (text === site.text) continue;
      if (Object.hasOwn(supplied, to))
        throw refusal(`"inputs.${to}" means something else in a step that uses "${name}". Pick another name.`);
      writeSite(site, text);
    }
  }
}
