import { Type } from '@sinclair/typebox';
import type { Problem } from '../model/errors.ts';
import { isObject, type JsonObject } from '../model/json.ts';
import { closed } from '../model/steps/fields.ts';
import { placeholdersOf } from '../model/templates/template.ts';
import { preparationFields, type Preparation } from '../model/workflow/worktree.ts';
import { checkBounds } from './check/bounds.ts';
import { conform } from './check/conform.ts';
import { placeFindings, type Finding } from './check/findings.ts';
import { loadDocument } from './load.ts';
import { parseDocument } from './parse/parse-document.ts';

const schema = Type.Object(preparationFields, closed);
const NO_MAP: Finding = { code: 'bad-value', message: 'This file must be a map with "setup" or "copy".', path: [] };

/** Reads the file in which a repository says how its worktrees are made ready. */
export async function loadPreparation(text: string): Promise<{ preparation: Preparation; problems: Problem[] }> {
  const document = parseDocument(text, 'yaml');
  if (document.value === undefined) return { preparation: {}, problems: (await loadDocument(document, '')).problems };
  const value = document.value ?? {};
  const refusal = isObject(value) ? checkBounds(value) : NO_MAP;
  const findings: Finding[] = refusal ? [refusal] : [];
  const checker = { add: (finding: Finding) => void findings.push(finding), spelling: () => undefined };
  const conformed = refusal ? undefined : conform(value as JsonObject, schema, [], checker);
  const preparation = (conformed?.fits ? conformed.value : {}) as Preparation;
  if (placeholdersOf(preparation.setup ?? '').length > 0) {
    const message =
      'This command is for all workflows, so it takes no templates. Give one that does in a workflow\'s "worktree".';
    findings.push({ code: 'bad-template', message, path: ['setup'] });
  }
  return { preparation, problems: placeFindings(findings, document) };
}
