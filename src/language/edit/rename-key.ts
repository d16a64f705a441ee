import { isObject, member, valueAt, type JsonObject, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { isJsonSchema } from '../../model/workflow/answer-schema.ts';
import { takesMember, type Chain } from './chains.ts';
import type { Intent } from './intent.ts';
import { editSites, readingOf, type Read, type Site } from './reads.ts';
import { refusal } from './refusal.ts';
import { scopesOf, type Scoped } from './scopes.ts';
import { rewriteSecretPaths } from './secret-paths.ts';
import { supplierOf } from './supplied-inputs.ts';
import type { Draft } from './text/draft.ts';
import { sameJson } from './text/same-json.ts';
import type { TextEdit } from './text/source.ts';

/** The names that lead to a value. Undefined is the place of an index. */
type Way = (string | undefined)[];

/** The way to the value that `path` describes in a JSON Schema, if it ends at the name of a field. */
function wayInSchema([keyword, ...rest]: Path): Way | undefined {
  const isField = keyword === 'properties' && rest.length > 0;
  if (isField && rest.length === 1) return [String(rest[0])];
  const further = isField || keyword === 'items' ? wayInSchema(rest.slice(isField ? 1 : 0)) : undefined;
  return further && [isField ? String(rest[0]) : undefined, ...further];
}

/** The way through a step's outputs to the field of an answer that is declared at `path` in the step. */
function wayToField(step: JsonObject, [field, ...rest]: Path): Way | undefined {
  const under = (head: Way, way: Way | undefined): Way | undefined => way && [...head, ...way];
  if (field === 'phases' && rest[1] === 'contract')
    return under(['phases', idOf(member(step.phases, rest[0]!))], wayInSchema(rest.slice(2)));
  if (field !== 'schema' && field !== 'resumeSchema') return undefined;
  const isShort = field === 'resumeSchema' && isObject(step[field]) && !isJsonSchema(step[field]);
  return under(['data'], wayInSchema(isShort ? ['properties', ...rest] : rest));
}

/** Of the intents that set fields, only these rewrite templates. */
export function renamesAnswerField(intent: Intent): boolean {
  if (intent.kind === 'batch') return intent.intents.some(renamesAnswerField);
  const isSchema = (name: Path[number]): boolean => ['schema', 'resumeSchema', 'contract'].includes(String(name));
  return intent.kind === 'renameKey' && intent.path.slice(0, -1).some(isSchema);
}

/** A path, of which the segments from `from` on would be `way` if it led to the field. */
interface Use {
  site: Site;
  chain: Chain;
  from: number;
  way: Way;
}

const isAlong = ({ chain, from, way }: Use): boolean =>
  chain.segments.slice(from, from + way.length).every(({ name }, at) => way[at] === undefined || way[at] === name);

/** Whether `items` is a list that holds the field, and the way on from one of its items. */
function wayInItem({ site, chain, from, way }: Use): Way | undefined {
  const [index, ...rest] = way.slice(chain.segments.length - from);
  return sameJson(site.path, ['items']) && index === undefined && rest.length > 0 ? rest : undefined;
}

/** The paths that go some or all of the way to a field, also through the items of an iterator. */
function usesOf(owner: Scoped, way: Way, { scopes, sites, reads }: ReturnType<typeof readingOf>): Use[] {
  const asUse = ({ site, chain, count }: Read): Use => ({ site, chain, from: count, way });
  const uses = reads
    .filter(({ target }) => target === owner)
    .map(asUse)
    .filter(isAlong);
  for (const use of uses) {
    const inItem = wayInItem(use);
    if (!inItem) continue;
    for (const site of sites.filter(({ step }) => supplierOf(scopes.get(step)!, 'item')?.step === use.site.step))
      for (const chain of site.chains ?? []) {
        const inner = { site, chain, from: 0, way: ['item', ...inItem] };
        if (chain.root === 'inputs' && isAlong(inner)) uses.push(inner);
      }
  }
  return uses;
}

/** A path of `secretOutputs` may leave out the place in a list, or have `*` for a name. */
function withFieldRenamed(names: string[], count: number, way: Way, to: string): string[] {
  let at = count;
  for (const name of way.slice(0, -1)) {
    if (name !== undefined && names[at] !== name && names[at] !== '*') return names;
    if (name !== undefined || /^(\d+|\*)$/.test(names[at] ?? '')) at++;
  }
  return names[at] === way.at(-1) ? names.with(at, to) : names;
}

/** Where the key declares a field of a step's answer, all that reads the field follows. */
export function renameKey(draft: Draft, path: Path, to: string): void {
  const scopes = scopesOf(draft.value);
  const owner = path.map((_, up) => scopes.get(valueAt(draft.value, path.slice(0, -1 - up))!)).find(Boolean);
  const way = owner && wayToField(owner.step, path.slice(owner.path.length));
  draft.apply({ op: 'rename', path, to });
  const name = String(path.at(-1));
  if (!way || name === to) return;
  const reading = readingOf(scopes);
  const uses = usesOf(owner, way, reading);
  const endOf = (use: Use): Chain['segments'][number] | undefined => use.chain.segments[use.from + use.way.length - 1];
  editSites(uses.map((use): [Site, TextEdit[]] => [use.site, endOf(use) ? [endOf(use)!.rename(to)] : []]));
  const partial = new Set(uses.flatMap((use) => (endOf(use) ? [] : use.site)));
  for (const site of reading.sites) {
    const mayRead = site.kind === 'script' && (partial.has(site) || (!site.chains && site.text.includes(owner.id)));
    if (mayRead && takesMember(valueAt(site.step, site.path) as string, name))
      throw refusal(
        `The script of "${idOf(site.step)}" reads "${name}" in a way that cannot follow it. Change that script first.`,
      );
  }
  rewriteSecretPaths(owner, (names, count) => withFieldRenamed(names, count, way, to));
}
