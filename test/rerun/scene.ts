import { expect } from 'vitest';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

/** A shell step that notes each time that it runs. */
export const noted = (id, command = 'true', more = {}) => sh(id, `echo ${id} >> ran; ${command}`, more);
export const each = (id, items, runSteps, more = {}) => ({ id, type: 'iterator', items, runSteps, ...more });

export function scene(env = {}) {
  const ws = workspace({ ran: '', '.gitignore': 'ran\nok\n' }, env);
  /** The steps that ran since the last look. */
  const ran = () => {
    const names = ws.read('ran').split('\n').filter(Boolean);
    ws.write('ran', '');
    return names.join(' ');
  };
  /** Reruns to the end, and checks that the plan said which steps would be reused. */
  async function rerun({ runId }, definition, request = {}, app = undefined) {
    if (definition) ws.define('test', definition);
    app ??= await ws.app();
    ran();
    const plan = await app.planRerun(runId, { source: 'test', ...request });
    expect(ran()).toBe('');
    const report = await app.settled(await app.rerun(runId, { source: 'test', ...request }));
    const planned = plan.steps.filter(({ fate }) => fate === 'reused').map(({ id }) => id);
    expect(Object.keys(report.steps).filter((id) => report.steps[id].reused)).toEqual(planned);
    return { ...report, plan, ran: ran() };
  }
  return { ws, ran, rerun };
}
