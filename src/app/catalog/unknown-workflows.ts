import { isAbsolute, resolve } from 'node:path';
import type { Finding } from '../../language/check/findings.ts';
import { unknownName } from '../../language/check/unknown-name.ts';
import { isModule } from '../../language/parse/parse-document.ts';
import { isError } from '../../model/errors.ts';
import type { Path } from '../../model/json.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { stepsOfType } from '../../model/workflow/workflow.ts';
import { statsOf } from '../../system/paths.ts';
import type { CatalogEntry } from './entry.ts';
import { isWorkflowPath } from './neighbours.ts';

export interface WorkflowLookup {
  has(id: string): Promise<boolean>;
  ids(): Promise<string[]>;
  root: string;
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
    const path: Path = [...at, 'workflow'];
    if (isId(name) && isWorkflowPath(name)) {
      const file = resolve(lookup.root, name);
      const message = `There is no file ${file}. A path starts at the folder of this workflow.`;
      if (!statsOf(file)?.isFile()) findings.push({ code: 'unknown-workflow', message, path });
      continue;
    }
    if (!isId(name) || name === id || (await lookup.has(name))) continue;
    const others = (await lookup.ids()).filter((other) => other !== id);
    findings.push({ ...unknownName('unknown-workflow', `There is no workflow "${name}".`, name, others), path });
  }
  return findings;
}
