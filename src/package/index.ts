// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- The bundler of types sees only what this file reaches.
/// <reference path="../builtin/starters/text-files.d.ts" />
import type { App } from '../app/api.ts';
import type { AppOptions } from '../app/workspace.ts';
import { fromPlain, mapValues, toPlain } from '../model/json.ts';

export type { App, Change, ResumeRequest, StartRequest, WorkflowEntry } from '../app/api.ts';
export { createLogger, type LogEntry, type Logger, type LoggerOptions } from '../app/logger.ts';
export type { AppOptions } from '../app/workspace.ts';
export type { Settings } from '../app/settings.ts';
export { BatonError } from '../model/errors.ts';
export type { CostQuery, CostReport } from '../model/history/totals.ts';
export type { RunQuery, RunReport, RunSummary } from '../model/run/summary.ts';
export type { StepDefinition, WorkflowDefinition } from './definition.ts';
export { createWorkflowPlugin, type WorkflowPluginOptions } from './workflow-plugin.ts';

type Method = (...given: unknown[]) => Promise<unknown>;

/** A program gives and gets ordinary numbers, and a `bigint` for a whole number that is too long for one. */
function withPlainValues({ watch, ...methods }: App): App {
  const plain = mapValues(methods as unknown as Record<string, Method>, (method): Method => {
    return async (...given) => toPlain(await method(...given.map(fromPlain)), BigInt);
  });
  return { ...plain, watch } as App;
}

/** Opens a workspace. It writes nothing there until a run starts. */
export async function openApp(options: AppOptions): Promise<App> {
  // OpenCode imports this package for its plugin, and must not load the database's addon.
  return withPlainValues(await (await import('../app/open-app.ts')).openApp(options));
}
