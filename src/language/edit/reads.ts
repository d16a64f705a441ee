import { member, valueAt, type JsonObject, type Path } from '../../model/json.ts';
import { continuedStep } from '../../model/steps/agent.ts';
import { fieldsOf, recordOf } from '../../model/steps/registry.ts';
import { templateSites } from '../../model/templates/references.ts';
import { chainsInScript, chainsInTemplate, edited, type Chain } from './chains.ts';
import { isLone, lookUp, placeOfField, repeatsAround, type Scoped, type Scopes, type Via } from './scopes.ts';
import type { TextEdit } from './text/source.ts';

/** A string of a step that names steps or inputs. `path` starts at the step. */
export interface Site {
  step: JsonObject;
  path: Path;
  text: string;
  kind: 'template' | 'condition' | 'script' | 'session';
  /** Undefined for a script that does not parse. */
  chains: Chain[] | undefined;
}

/** A path that leads to a step. The first `count` of its segments are the way there, and the rest name an output. */
export interface Read {
  site: Site;
  chain: Chain;
  reader: Scoped;
  target: Scoped;
  count: number;
  /** What it writes to go into each container on the way, such as `results` and `0`. */
  ways: Map<JsonObject, Via>;
  /** For a path that starts with `previous`: whose round before it reads. */
  repeat?: Scoped;
  /** It goes on to whichever of these ran, which have one id in several cases of its target. */
  among?: Scoped[];
  /** The step was not in reach where the path looked for it. */
  stray: boolean;
}

function sessionChain(id: string): Chain {
  const span = { start: 0, end: id.length };
  const segment = { ...span, name: id, fixed: true, rename: (text: string) => ({ ...span, text }) };
  return { root: 'steps', start: 0, segments: [segment], spell: String };
}

/** Without those of the steps inside it. */
export function sitesOf(step: JsonObject): Site[] {
  const sites = templateSites(step).map(({ path, text, mode }): Site => {
    return { step, path, text, kind: mode === 'condition' ? mode : 'template', chains: chainsInTemplate(text) };
  });
  const record = recordOf(step);
  for (const [name, { editor }] of Object.entries(record ? fieldsOf(record) : {})) {
    const text = member(step, name);
    if (editor === 'javascript' && typeof text === 'string' && /\b(?:steps|inputs|previous)\b/.test(text))
      sites.push({ step, path: [name], text, kind: 'script', chains: chainsInScript(text) });
  }
  const text = continuedStep(step);
  if (text !== undefined) sites.push({ step, path: ['session'], text, kind: 'session', chains: [sessionChain(text)] });
  return sites;
}

export function writeSite({ step, path }: Site, text: string): void {
  (valueAt(step, path.slice(0, -1)) as JsonObject)[path.at(-1)!] = text;
}

/** Edits of several sites, made together so that their offsets hold. */
export function editSites(edits: [Site, TextEdit[]][]): void {
  const bySite = new Map<Site, TextEdit[][]>(edits.map(([site]) => [site, []]));
  for (const [site, some] of edits) bySite.get(site)!.push(some);
  for (const [site, all] of bySite)
    if (all.some((some) => some.length > 0)) writeSite(site, edited(site.text, all.flat()));
}

/** Finds a step by its id alone, for a path that leads nowhere. */
export type Finder = (reader: Scoped, id: string) => Scoped | undefined;

/** The way by which `names` go on from a step into its steps. Undefined for an output such as `results.length`. */
function viaOf({ vias }: Scoped, names: (string | undefined)[]): Via | undefined {
  const fits = (name: string | undefined, at: number): boolean =>
    name ? name === names[at] : /^\d*$/.test(names[at] ?? '');
  return vias.find((via) => names.length >= via.length && via.every(fits));
}

const namedIn = ({ lists }: Scoped, id = ''): Scoped[] => lists.flatMap((list) => list.get(id) ?? []);

function resolve(site: Site, chain: Chain, reader: Scoped, find?: Finder): Read | undefined {
  const names = chain.segments.map(({ name }) => name);
  const stray = (id: string | undefined): Scoped | undefined => (id === undefined ? undefined : find?.(reader, id));
  const place = placeOfField(reader, site.path);
  const repeat =
    chain.root === 'previous' ? repeatsAround(place).find((one) => namedIn(one, names[0]).length > 0) : undefined;
  const known = repeat ? namedIn(repeat, names[0])[0] : lookUp(place, names[0]);
  const target = (chain.root === 'steps' || repeat) && (known ?? stray(names[0]));
  if (!target) return undefined;
  const read: Read = { site, chain, reader, target, repeat, count: 1, ways: new Map(), stray: !known };
  for (let via; (via = viaOf(read.target, names.slice(read.count)));) {
    const [first] = read.target.lists[0]?.values() ?? [];
    const lone = first && isLone(first) ? first : undefined;
    const id = names[read.count + via.length];
    const held = lone ? [lone] : namedIn(read.target, id);
    if (held.length > 1) return { ...read, among: held };
    const next = held[0] ?? stray(id);
    if (!next) break;
    read.ways.set(read.target.step, names.slice(read.count, read.count + via.length));
    const count = read.count + via.length + (lone ? 0 : 1);
    Object.assign(read, { target: next, count, stray: read.stray || !held[0] });
  }
  return read;
}

/** What the steps of a document name, as it stood before an edit. */
export interface Reading {
  scopes: Scopes;
  sites: Site[];
  reads: Read[];
}

export function readingOf(scopes: Scopes, find?: Finder): Reading {
  const sites = [...scopes.values()].flatMap(({ step }) => sitesOf(step));
  const reads = sites.flatMap((site) =>
    (site.chains ?? []).flatMap((chain) => resolve(site, chain, scopes.get(site.step)!, find) ?? []),
  );
  return { scopes, sites, reads };
}
