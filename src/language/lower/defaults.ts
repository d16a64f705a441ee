import { stepRecords, type Step } from '../../model/steps/registry.ts';
import { referencesIn, templateSites } from '../../model/templates/references.ts';
import type { Defaults } from '../../model/workflow/defaults.ts';
import type { Checker } from '../check/findings.ts';
import type { TemplateScope } from '../check/template-scope.ts';
import { checkTemplates } from '../check/templates.ts';
import type { Placed } from './steps.ts';

/** A default is for every step, so one that read a step would make that step wait for itself. */
export function checkDefaults(defaults: Defaults, scope: TemplateScope, checker: Checker): void {
  const { model, env } = defaults;
  const common = { id: 'defaults', needs: [] };
  const steps: Step[] = [
    { ...common, type: 'agent', model },
    { ...common, type: 'shell', command: '', env },
  ];
  for (const step of steps) {
    const reads = templateSites(step).flatMap((site) => referencesIn(site).filter(({ root }) => root === 'steps'));
    for (const { site, placeholder } of reads)
      checker.add({
        code: 'bad-template',
        message: 'A default cannot read a step. Give this value to the steps that need it.',
        path: ['defaults', ...site.path],
        within: [site.text.slice(placeholder.start, placeholder.end)],
      });
    const placed = { step, path: ['defaults'], sound: true, inner: [] };
    if (reads.length === 0) checkTemplates([placed], scope, checker);
  }
}

/** `timeout` is for effects alone. On an approval, a wait, a loop or a container it would bound more than one piece of work. */
export function applyDefaults({ model, agent, env, timeout }: Defaults, steps: readonly Placed[]): void {
  for (const { step, sound } of steps) {
    if (!sound) continue;
    if (timeout !== undefined && stepRecords[step.type].kind === 'effect') step.timeout ??= timeout;
    if (env && step.type === 'shell') step.env = { ...env, ...step.env };
    if (model !== undefined && step.type === 'agent') step.model ??= model;
    if (agent !== undefined && step.type === 'agent') step.agent ??= agent;
  }
}
