// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- The bundler of types sees only what this file reaches.
/// <reference path="../builtin/starters/text-files.d.ts" />
import type { App } from '../app/api.ts';
import type { AppOptions } from '../app/workspace.ts';

export type { App, Change, ResumeRequest, StartRequest, WorkflowEntry } from '../app/api.ts';
export { createLogger, type LogEntry, type Logger, type LoggerOptions } from '../app/logger.ts';
export type { AppOptions } from '../app/workspace.ts';
export type { Settings } from '../app/settings.ts';
export { BatonError } from '../model/errors.ts';
export type { RunQuery, RunReport, RunSummary } from '../model/run/summary.ts';
export type { StepDefinition, WorkflowDefinition } from './definition.ts';
export { createWorkflowPlugin, type WorkflowPluginOptions } from './workflow-plugin.ts';

/** Opens a workspace. It writes nothing there until a run starts. */
export async function openApp(options: AppOptions): Promise<App> {
  // OpenCode imports this package for its plugin, and must not load the database's addon.
  return (await import('../app/open-app.ts')).openApp(options);
}
