import { isAbsolute } from 'node:path';
import type { Finding } from '../../language/check/findings.ts';
import { unknownName } from '../../language/check/unknown-name.ts';
import { isModule } from '../../language/parse/parse-document.ts';
import { isError } from '../../model/errors.ts';
import type { Path } from '../../model/json.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { stepsOfType } from '../../model/workflow/workflow.ts';
import type { CatalogEntry } from './entry.ts';

export interface WorkflowLookup {
  has(id: string): Promise<boolean>;
  ids(): Promise<string[]>;
}

const isId = (name: string): boolean => isWrittenOut(name) && !isModule(name) && !isAbsolute(name);

/** The `workflow` steps of a file that name a workflow which does not exist. */
export async function unknownWorkflows(
  { id, workflow, problems }: CatalogEntry,
  lookup: WorkflowLookup,
): Promise<Finding[]> {
  if (!workflow || problems.some(isError)) return [];
  const findings: Finding[] = [];
  for (const [{ workflow: name }, at] of stepsOfType(workflow, 'workflow')) {
    if (!isId(name) || name === id || (await lookup.has(name))) continue;
    const others = (await lookup.ids()).filter((other) => other !== id);
    const path: Path = [...at, 'workflow'];
    findings.push({ ...unknownName('unknown-workflow', `There is no workflow "${name}".`, name, others), path });
  }
  return findings;
}
