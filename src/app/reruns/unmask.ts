import { BatonError } from '../../model/errors.ts';
import { isObject, mapValues, member, type Json } from '../../model/json.ts';
import { MASK } from '../../model/templates/render.ts';

/** A value as it was shown, and as it truly is. */
export type Masked = { shown: Json; truth: Json };

const same = (one: Json | undefined, other: Json | undefined): boolean => JSON.stringify(one) === JSON.stringify(other);

/** What each mask in a text stands for. */
function hiddenIn(shown: string, truth: string): string[] {
  const [first, ...rest] = shown.split(MASK);
  let from = first!.length;
  return rest.map((next, index) => {
    const to = index === rest.length - 1 ? truth.length - next.length : truth.indexOf(next, from + 1);
    const hidden = truth.slice(from, to);
    from = to + next.length;
    return hidden;
  });
}

/** Where in which step's pin a value is. A mock is written afresh, so only a text that it leaves as shown has masks. */
type Place = { label: string; path: (string | number)[]; isMock?: boolean };

function unmaskText(edited: string, shown: string, truth: string, { label, path }: Place): string {
  const [parts, hidden] = [edited.split(MASK), hiddenIn(shown, truth)];
  const isOneSecret = new Set(hidden).size === 1;
  if (isOneSecret || parts.length === hidden.length + 1)
    return parts.reduce((text, part, index) => text + hidden[isOneSecret ? 0 : index - 1]! + part);
  const advice = `Keep each ${MASK} of that text, or remove them all.`;
  const where = `"${path.join('.')}" of the pin of step "${label}"`;
  throw new BatonError('bad-pin', `It is not clear which secret each ${MASK} in ${where} stands for. ${advice}`);
}

/** Puts the true values back where an edited copy of a masked value still has their masks. */
export function unmask(edited: Json, { shown, truth }: Masked, place: Place): Json {
  if (same(edited, shown)) return truth;
  if (typeof edited === 'string' && typeof shown === 'string' && typeof truth === 'string')
    return shown !== truth && edited.includes(MASK) && !place.isMock ? unmaskText(edited, shown, truth, place) : edited;
  const within = (item: Json, name: string | number): Json => {
    const [was, is] = [member(shown, name), member(truth, name)];
    if (was === undefined || is === undefined) return item;
    return unmask(item, { shown: was, truth: is }, { ...place, path: [...place.path, name] });
  };
  if (isObject(edited)) return mapValues(edited, within);
  if (!Array.isArray(edited) || !Array.isArray(shown)) return edited;
  // An item that has moved is known by its content.
  return edited.map((item, index) => {
    const moved = same(item, shown[index]) ? -1 : shown.findIndex((each) => same(item, each));
    return within(item, moved < 0 ? index : moved);
  });
}

/** What was typed in the place of a whole mask, which is the new secret. */
export function replacements(edited: Json | undefined, { shown, truth }: Masked): Json[] {
  if (edited === undefined) return [];
  if (shown === MASK) return truth === MASK || edited === MASK ? [] : [edited];
  if (!isObject(shown) && !Array.isArray(shown)) return [];
  return Object.entries(shown).flatMap(([name, item]) =>
    replacements(member(edited, name), { shown: item, truth: member(truth, name) ?? item }),
  );
}
