import { asText, isObject, member, type Json, type JsonObject } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { referencesIn } from '../../model/templates/references.ts';
import { settingSites } from '../../model/workflow/setting-sites.ts';
import { inputsSuppliedAt, inputsSuppliedIn } from '../check/template-names.ts';
import { spellInTemplate, type Chain } from './chains.ts';
import { checkUnbroken, orderedGroup, replaceSteps, selectionOf, type Group } from './groups.ts';
import type { Restructuring } from './intent.ts';
import { passPosition } from './layout.ts';
import { editSites, readingOf, type Read, type Reading, type Site } from './reads.ts';
import { refusal } from './refusal.ts';
import { crossings, settle } from './restructure.ts';
import { ancestry, placeOfField, scopesOf, type Scoped } from './scopes.ts';
import { secretPathsOf, takeSecretsAlong } from './secret-paths.ts';
import { allIds, checkNewId, freeId } from './step-lists.ts';
import { supplierOf } from './supplied-inputs.ts';
import type { Draft } from './text/draft.ts';
import type { TextEdit } from './text/source.ts';

/** The new workflow: its keys other than `steps`, and its steps. */
export interface Extracted {
  head: JsonObject;
  group: Group;
}

/** An input of the new workflow. `path` is what the call reads for it. */
interface Passed {
  name: string;
  path: string;
  declaration: Json;
  /** It may have no value, and what reads it can do without. */
  optional: boolean;
  secret: boolean;
}

const listAt = (value: Json, key: string): string[] => [member(value, key) ?? []].flat().map(asText);
const isScript = ({ kind }: Site): boolean => kind === 'script';

/** Whether the run may go on if a chain leads nowhere. */
function isOptional(site: Site, { start }: Chain): boolean {
  if (site.kind !== 'template' || site.step.condition !== undefined) return true;
  return referencesIn({ ...site, mode: 'text' }).some(
    ({ optional, placeholder }) => optional && placeholder.start < start && start < placeholder.end,
  );
}

/** A script's `args` are all the inputs unless it is given some, and so are those of a workflow that an eval returns. */
function takesAllInputs(step: JsonObject, sites: Site[]): boolean {
  const has = (field: string, word: RegExp): boolean => typeof step[field] === 'string' && word.test(step[field]);
  const isWhole = ({ root, segments }: Chain): boolean => root === 'inputs' && segments[0]?.name === undefined;
  return (
    (step.args === undefined && has('source', /\bargs\b/)) ||
    has('script', /\bworkflow\b/) ||
    sites.some(({ chains }) => chains?.some(isWhole))
  );
}

/** The inputs that the steps read, under their own names and with their own types. */
function inputsRead(document: Json, { scopes, sites }: Reading, isInside: (one: Scoped) => boolean): Passed[] {
  const declared = member(document, 'inputs');
  const secrets = listAt(document, 'secrets');
  const passed = new Map<string, Passed>();
  function pass(reader: Scoped, name: string, mayLack: boolean): void {
    const supplier = supplierOf(reader, name);
    if (supplier && isInside(supplier)) return;
    const isSupplied = !!supplier || Object.hasOwn(inputsSuppliedIn(reader.path[0]), name);
    let declaration = isSupplied ? undefined : member(declared, name);
    const optional = passed.get(name)?.optional || (mayLack && !isSupplied && declaration === undefined);
    // The call always gives it, so it needs no source, and a secret's default stays in one file.
    const secret = secrets.includes(name);
    const dropped = ['from', ...(secret ? ['default', 'enum'] : [])];
    if (isObject(declaration))
      declaration = Object.fromEntries(Object.entries(declaration).filter(([key]) => !dropped.includes(key)));
    passed.set(name, {
      name,
      path: `inputs${spellInTemplate(name)}`,
      declaration: declaration ?? {},
      optional,
      secret,
    });
  }
  const byStep = new Map<Json, Site[]>();
  for (const site of sites) byStep.set(site.step, [...(byStep.get(site.step) ?? []), site]);
  for (const reader of [...scopes.values()].filter(isInside)) {
    const own = byStep.get(reader.step) ?? [];
    for (const site of own)
      for (const chain of site.chains ?? []) {
        const name = chain.segments[0]?.name;
        if (chain.root === 'inputs' && name !== undefined)
          pass(placeOfField(reader, site.path), name, isOptional(site, chain));
      }
    if (!takesAllInputs(reader.step, own)) continue;
    if (declared === undefined)
      throw refusal(`"${reader.id}" takes all the inputs, and this workflow does not list them. Declare them first.`);
    for (const name of Object.keys({ ...(declared as JsonObject), ...inputsSuppliedAt(document, reader.path) }))
      pass(reader, name, true);
  }
  // The defaults go along, and with them the inputs that they read.
  const inDefaults = settingSites(document).filter(({ path }) => path[0] === 'defaults');
  for (const { root, names, optional } of inDefaults.flatMap(referencesIn))
    if (root === 'inputs' && names[0] !== undefined) pass([...scopes.values()].find(isInside)!, names[0], optional);
  return [...passed.values()];
}

/** The segments of a read that become an input: up to the output, or up to the step where it may have been skipped. */
function lengthPassed({ chain, count, target }: Read): number {
  const output = chain.segments[count];
  // A skipped step's outputs can be told from empty ones only while they are together.
  const isApart =
    output?.name !== undefined && !output.fixed && (target.step.condition === undefined || output.name === 'skipped');
  return isApart ? count + 1 : count;
}

/** Rewrites what the steps read of other steps, and of the workflow's id, as inputs. Gives those inputs. */
function outputsRead(reads: Read[], sites: Site[], taken: Set<string>): Passed[] {
  const passed = new Map<string, Passed>();
  function asInput(site: Site, chain: Chain, length: number, words: string[], secret = false): [Site, TextEdit[]] {
    const segments = chain.segments.slice(0, length);
    if (segments.some(({ name, fixed }) => fixed || name === undefined)) {
      const how =
        site.kind === 'session'
          ? `continues the session of "${words[0]}"`
          : `reads "${words[0]}" in a way that cannot become an input`;
      throw refusal(`"${idOf(site.step)}" ${how}. Extract the two together.`);
    }
    const path = chain.root + segments.map(({ name }) => spellInTemplate(name!)).join('');
    if (!passed.has(path)) {
      const stem = words
        .join('_')
        .replace(/[^\p{L}\p{N}_]/gu, '_')
        .replace(/^\d/, '_$&');
      let name = stem;
      for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
      taken.add(name);
      passed.set(path, { name, path, declaration: {}, optional: false, secret });
    }
    const input = passed.get(path)!;
    input.optional ||= length > 1 && chain.root === 'steps' && isOptional(site, chain);
    return [site, [{ start: chain.start, end: segments.at(-1)!.end, text: `inputs${chain.spell(input.name)}` }]];
  }
  editSites([
    ...reads.map((read) => {
      const length = lengthPassed(read);
      const output = length > read.count ? [read.chain.segments[read.count]!.name!] : [];
      const secret = secretPathsOf(read.target.step).some((name) => name === output[0]);
      return asInput(read.site, read.chain, length, [read.target.id, ...output], secret);
    }),
    ...sites.flatMap((site) =>
      (site.chains ?? [])
        .filter(({ root, segments }) => root === 'run' && segments[0]?.name === 'workflowId')
        .map((chain) => asInput(site, chain, 1, ['workflowId'])),
    ),
  ]);
  return [...passed.values()];
}

/** The variables that `secrets` lists, as `env.NAME` or by a bare name. A command can print one that no template names. */
function secretVariables(document: Json, sites: Site[]): string[] {
  return listAt(document, 'secrets').flatMap((name) => {
    if (name.startsWith('env.')) return name;
    const isNamed = /^[A-Z][A-Z\d_]*$/.test(name) || sites.some(({ text }) => text.includes(`env.${name}`));
    return isNamed && member(member(document, 'inputs'), name) === undefined ? `env.${name}` : [];
  });
}

function checkScripts(sites: Site[]): void {
  for (const { step, chains } of sites.filter(isScript)) {
    if (!chains)
      throw refusal(`The script of "${idOf(step)}" has a syntax error, so what it reads is unknown. Mend it first.`);
    if (chains.some(({ root, segments }) => root === 'steps' && segments[0]?.name === undefined))
      throw refusal(`The script of "${idOf(step)}" reads steps without naming them. Write steps.<id> there first.`);
  }
}

export function extractSteps(draft: Draft, { paths, id }: Extract<Restructuring, { kind: 'extractSteps' }>): Extracted {
  const selection = selectionOf(draft.value, paths);
  const { list, steps } = selection;
  if (list[0] !== 'steps' && steps.length > 1)
    throw refusal(
      `In ${list[0]} a failure holds back no other step, but in a workflow of their own it would. Extract one step.`,
    );
  checkUnbroken(draft.value, selection);
  const call: JsonObject = { id: freeId(id, allIds(draft.value)), type: 'workflow', workflow: id };
  checkNewId(draft.value, call.id);
  takeSecretsAlong(draft.value, steps);

  const before = readingOf(scopesOf(draft.value));
  const selected = new Set<Json>(steps);
  const isInside = (one: Scoped): boolean => ancestry(one).some(({ step }) => selected.has(step));
  const isOwn = ({ step }: Site): boolean => isInside(before.scopes.get(step)!);
  const sites = before.sites.filter(isOwn);
  checkScripts(sites);
  const back = before.reads.find(({ reader, repeat }) => isInside(reader) && repeat && !isInside(repeat));
  if (back)
    throw refusal(
      `"${back.reader.id}" reads the round before of "${back.repeat!.id}". Extract that with all its steps.`,
    );
  const [group, links] = [orderedGroup(draft.value, selection), crossings(draft.value, selection)];
  const kept = inputsRead(draft.value, before, isInside);
  const supplied = [...before.scopes.values()].flatMap(({ path }) => Object.keys(inputsSuppliedAt(draft.value, path)));
  const outward = before.reads.filter(({ reader, target }) => isInside(reader) && !isInside(target));
  const passed = [...kept, ...outputsRead(outward, sites, new Set([...kept.map(({ name }) => name), ...supplied]))];
  const mapOf = (value: (input: Passed) => Json): JsonObject =>
    Object.fromEntries(passed.map((one) => [one.name, value(one)]));
  if (passed.length > 0) call.inputs = mapOf(({ path, optional }) => `{{${path}${optional ? ' ?? null' : ''}}}`);

  replaceSteps(draft, selection, { steps: [call], waits: [[]] });
  if (list.length === 1) passPosition(draft, steps.map(idOf), list[0] === 'steps' ? idOf(call) : undefined);
  const now = scopesOf(draft.value, new Map([[call, steps]]));
  const reads = before.reads.filter(({ reader }) => !isInside(reader));
  const { order } = settle(
    draft,
    { scopes: before.scopes, sites: before.sites.filter((site) => !isOwn(site)), reads },
    now,
  );
  for (const [one, next] of links) order(now.get(one)!, now.get(next)!, 'always');

  const secrets = [
    ...passed.flatMap(({ name, secret }) => (secret ? name : [])),
    ...secretVariables(draft.value, sites),
  ];
  const inputs = mapOf(({ declaration }) => declaration);
  const defaults = member(draft.value, 'defaults');
  const head = { ...(passed.length > 0 && { inputs }), ...(secrets.length > 0 && { secrets }) };
  return { head: { ...head, ...(isObject(defaults) && { defaults }) }, group };
}
