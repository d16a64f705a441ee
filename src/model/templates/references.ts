import { asText, isObject, member, type Json, type Path } from '../json.ts';
import type { Field, TemplateMode } from '../steps/fields.ts';
import { bodyOf, fieldsOf, recordOf } from '../steps/registry.ts';
import { pathsIn, type Root } from './expression.ts';
import { placeholdersOf, type Placeholder } from './template.ts';

/** While a definition is drawn or edited, a step has the text of its `promptFile` under this key. */
export const PROMPT_TEXT = '$prompt';

/** A string of a step that holds `{{`, with its path from the step. */
export interface TemplateSite {
  path: Path;
  text: string;
  mode: TemplateMode;
}

/** A path in a template. `names` are its segments up to the first that is computed. */
export interface Reference {
  root: Root;
  names: string[];
  /** The step can do without a value for it. */
  optional: boolean;
  /** It only decides what its placeholder comes to. */
  tested?: true;
  site: TemplateSite;
  placeholder: Placeholder;
}

function collect(value: Json | undefined, path: Path, mode: TemplateMode, sites: TemplateSite[]): void {
  if (typeof value === 'string') {
    if (value.includes('{{')) sites.push({ path, text: value, mode });
  } else if (Array.isArray(value)) {
    value.forEach((item, index) => collect(item, [...path, index], mode, sites));
  } else if (isObject(value)) {
    for (const [name, item] of Object.entries(value)) collect(item, [...path, name], mode, sites);
  }
}

/** The templates of a step that may be half written, without those of steps inside it. */
export function templateSites(step: unknown): TemplateSite[] {
  const record = recordOf(step);
  if (!record) return [];
  const fields = fieldsOf(record);
  const cases = fields.cases && member(step, 'cases');
  if (!Array.isArray(cases)) return sitesAmong(step, fields);
  const caseFields = (fields.cases!.items as Field).properties as Record<string, Field>;
  const inCases = cases.flatMap((each, index) =>
    sitesAmong(each, caseFields).map((site) => ({ ...site, path: ['cases', index, ...site.path] })),
  );
  return [...sitesAmong(step, fields), ...inCases];
}

/** Whether the field at `path` of a step sees the steps that it holds, as a repeat's `until` does. */
export function isFilledWithin(step: unknown, [field]: Path): boolean {
  return bodyOf(step)?.filledWithin?.includes(field as string) ?? false;
}

/** The templates in those members of a map whose fields take them. */
export function sitesAmong(map: unknown, fields: Record<string, Field>): TemplateSite[] {
  const sites: TemplateSite[] = [];
  if (!isObject(map)) return sites;
  for (const name in map) {
    const mode = name === PROMPT_TEXT ? 'text' : fields[name]?.template;
    if (mode) collect(map[name], [name], mode, sites);
  }
  return sites;
}

export function referencesIn(site: TemplateSite): Reference[] {
  return placeholdersOf(site.text).flatMap((placeholder) =>
    pathsIn(placeholder.expression, site.mode === 'condition').map(({ path, ...use }) => {
      const names: string[] = [];
      for (const segment of path.segments) {
        if (segment.kind !== 'literal') break;
        names.push(asText(segment.value));
      }
      return { root: path.root, names, ...use, site, placeholder };
    }),
  );
}

export function referencesOf(step: unknown): Reference[] {
  return templateSites(step).flatMap(referencesIn);
}
