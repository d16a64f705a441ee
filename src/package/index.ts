export type { App, Change, ResumeRequest, StartRequest, WorkflowEntry } from '../app/api.ts';
export { createLogger, type LogEntry, type Logger, type LoggerOptions } from '../app/logger.ts';
export { openApp, type AppOptions } from '../app/open-app.ts';
export type { Settings } from '../app/settings.ts';
export { BatonError } from '../model/errors.ts';
export type { RunQuery, RunReport, RunSummary } from '../model/run.ts';
export type { StepDefinition, WorkflowDefinition } from './definition.ts';
