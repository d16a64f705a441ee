import { Mastra } from '@mastra/core/mastra';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { LibSQLStore } from '@mastra/libsql';
import { z } from 'zod';
import { measure, works } from './work.mjs';

const storage = new LibSQLStore({ id: 'bench', url: `file:${process.cwd()}/mastra.db` });
await storage.init();
const mastra = new Mastra({ storage, logger: false });
const schemas = { inputSchema: z.any(), outputSchema: z.any() };

await measure(({ name, shape, kind, ids }) => {
  const steps = ids.map((id) => createStep({ id, ...schemas, execute: () => works[kind](id) }));
  const blank = createWorkflow({ id: name, ...schemas });
  const whole = shape === 'fan' ? blank.parallel(steps) : steps.reduce((flow, step) => flow.then(step), blank);
  mastra.addWorkflow(whole.commit(), name);
  return async () => {
    const run = await mastra.getWorkflow(name).createRun();
    const result = await run.start({ inputData: {} });
    return () => Object.fromEntries(ids.map((id) => [id, result.steps[id]?.output]));
  };
});
