import { bodyOf } from '../../model/steps/registry.ts';
import { sections } from '../../model/workflow/workflow.ts';
import { reroute } from './chains.ts';
import { editSites, type Read, type Reading, type Site } from './reads.ts';
import { refusal } from './refusal.ts';
import { ancestry, innerOf, isLone, lookUp, placeOfField, repeatsAround, type Scoped, type Scopes } from './scopes.ts';
import type { TextEdit } from './text/source.ts';

/** The steps that a path must name to lead from `reader` to `target`, outermost first. */
function wayBetween(reader: Scoped, target: Scoped, { target: old, reader: oldReader, repeat, site }: Read): Scoped[] {
  const around = new Set(ancestry(reader).slice(0, -1));
  const cannot = (why: string): Error =>
    refusal(`"${reader.id}" reads "${target.id}", ${why} Change that in "${reader.id}" first.`);
  if (repeat) {
    const same = repeatsAround(reader).find(({ step }) => step === repeat.step);
    const at = same ? ancestry(target).indexOf(same) : -1;
    if (at < 0) throw cannot(`as it was in the round before, so both must stay in "${repeat.id}".`);
    return ancestry(target).slice(at + 1);
  }
  if (around.has(target) && !ancestry(placeOfField(oldReader, site.path)).includes(old))
    throw cannot('so it cannot stand inside it.');
  const way = ancestry(target).filter((one) => one === target || !around.has(one));
  if (target.section > reader.section) throw cannot(`which would run later, in ${sections[target.section]}.`);
  if (!reader.visible.includes(way[0]!.visible[0]!))
    throw cannot('which would be in another case, and so would not run.');
  if (lookUp(reader, way[0]!.id) !== way[0]) throw cannot(`but another step would go by the id "${way[0]!.id}" there.`);
  const entered = way.find((one) => one !== target && !ancestry(old).some(({ step }) => step === one.step));
  if (entered && target.section < reader.section)
    throw cannot(`and in ${sections[reader.section]} it would find nothing if a step of "${entered.id}" failed.`);
  return way;
}

function namesAlong(way: Scoped[], { ways }: Read): (string | undefined)[] {
  return way.flatMap((one, at) => {
    return [
      ...(isLone(one) && at > 0 ? [] : [one.id]),
      ...(at < way.length - 1 ? (ways.get(one.step) ?? one.vias[0]!.map((name) => name ?? '0')) : []),
    ];
  });
}

function cannotFollow({ site, reader, target }: Read): Error {
  if (site.kind === 'session')
    return refusal(
      `"${reader.id}" continues the session of "${target.id}", which would be out of its reach. Move the two together.`,
    );
  const form = `steps.${target.id}`;
  return refusal(
    `"${reader.id}" reads "${target.id}" in a way that cannot follow it. Write ${form} out in full there, or move the two together.`,
  );
}

/** Only a step's outputs have a `skipped` that is false where it is missing, and not the values inside another's. */
function keepingSkipped({ site, chain, count }: Read, edits: TextEdit[]): TextEdit[] {
  const last = chain.segments[count];
  if (site.kind !== 'template' || count > 1 || last?.name !== 'skipped' || /^\s*\?\?/.test(site.text.slice(last.end)))
    return edits;
  const isAlone = /\{\{\s*$/.test(site.text.slice(0, chain.start)) && /^\s*\}\}/.test(site.text.slice(last.end));
  const insert = (at: number, text: string): TextEdit => ({ start: at, end: at, text });
  return [insert(chain.start, isAlone ? '' : '('), ...edits, insert(last.end, isAlone ? ' ?? false' : ' ?? false)')];
}

/** A script may read a step in ways that no chain shows: through a variable, or in text that does not parse. */
function checkUnseen({ scopes, sites, reads }: Reading, now: Scopes): void {
  const hasMoved = (old: Scoped): boolean => now.get(old.step)?.container?.step !== old.container?.step;
  const changed = [...scopes.values()].filter((old) => hasMoved(old) || now.get(old.step)?.id !== old.id);
  const wordsOf = ({ text }: Site): Set<string> => new Set(text.match(/[\p{L}\p{N}_-]+/gu));
  const named = new Map<Site, Set<Scoped>>(sites.map((site) => [site, new Set()]));
  for (const { site, target } of reads) named.get(site)?.add(target);
  for (const site of sites) {
    if (site.kind !== 'script') continue;
    const reader = scopes.get(site.step)!;
    const isWhole = site.chains?.some(({ root, segments }) => root === 'steps' && segments[0]?.name === undefined);
    const holdsSteps = [...named.get(site)!].some((one) => innerOf(one).length > 0);
    if (site.chains && !isWhole && !holdsSteps) continue;
    const words = wordsOf(site);
    const isHidden = (old: Scoped): boolean =>
      hasMoved(old) &&
      !named.get(site)!.has(old) &&
      (isWhole || ancestry(old).some((one) => named.get(site)!.has(one)));
    const lost = changed.find((old) => old !== reader && words.has(old.id) && (!site.chains || isHidden(old)));
    if (lost && !site.chains)
      throw refusal(
        `The script of "${reader.id}" has a syntax error, so it cannot follow "${lost.id}". Mend it first.`,
      );
    if (lost)
      throw refusal(
        `The script of "${reader.id}" reads "${lost.id}" in a way that cannot follow it. Change that script first.`,
      );
  }
}

/** A path to an id that several cases have can follow none of those steps alone. */
function checkShared({ among = [], reader, target }: Read, now: Scopes): void {
  const stays = ({ step, id }: Scoped): boolean =>
    now.get(step)?.id === id && now.get(step)!.container?.step === target.step;
  if (!among.every(stays))
    throw refusal(
      `"${reader.id}" reads "${among[0]!.id}" of whichever case of "${target.id}" ran, and several have one. Change that in "${reader.id}" first.`,
    );
}

const PASSES: Record<string, string> = { item: 'the first item', round: 'the last round', case: 'one case' };

/** What the person should know of an edit that was made. */
export type Note = string | undefined;

/** A path that now goes into a container, or no longer does. */
type Crossing = { read: Read; container: Scoped };

function noteOf(crossings: Crossing[], how: (unit: string, container: string) => string): Note {
  if (!crossings[0]) return undefined;
  const { read, container } = crossings[0];
  const others = crossings.some((other) => other.read.reader !== read.reader) ? ' Other steps read that one too.' : '';
  return `"${read.reader.id}" now reads "${read.target.id}" ${how(bodyOf(container.step)!.unit, container.id)}.${others}`;
}

/**
 * Rewrites each path so that it leads to the step that it led to before an edit, or refuses the edit. One that now goes
 * into a container takes its first item or its last round, and one that no longer does loses the pass that it named. The note says so.
 */
export function follow(before: Reading, now: Scopes): Note {
  checkUnseen(before, now);
  const [entering, leaving]: [Crossing[], Crossing[]] = [[], []];
  editSites(
    before.reads.map((read): [Site, TextEdit[]] => {
      const [reader, target] = [now.get(read.reader.step), now.get(read.target.step)];
      if (!reader) return [read.site, []];
      if (!target)
        throw refusal(
          `"${reader.id}" reads "${read.target.id}" itself, which would be gone. Change that in "${reader.id}" first.`,
        );
      checkShared(read, now);
      const way = wayBetween(placeOfField(reader, read.site.path), target, read);
      const edits = reroute(read.chain, read.count, namesAlong(way, read));
      if (!edits) throw cannotFollow(read);
      const container = way.slice(0, -1).find(({ step }) => bodyOf(step) && !read.ways.has(step));
      if (container) entering.push({ read, container });
      const left = ancestry(read.target).find(
        ({ step }) => read.ways.has(step) && !way.some((one) => one.step === step),
      );
      if (left) leaving.push({ read, container: left });
      return [read.site, way.length > 1 ? keepingSkipped(read, edits) : edits];
    }),
  );
  return (
    noteOf(entering, (unit, id) => `from ${PASSES[unit]} of "${id}"`) ??
    noteOf(leaving, (unit, id) => `as it runs outside "${id}", and no longer from one ${unit}`)
  );
}
