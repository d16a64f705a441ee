import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { expectedDuration, parseDuration, type Duration } from '../model/duration.ts';
import { BatonError } from '../model/errors.ts';
import { DEFAULT_WIDTHS } from '../model/steps/script-turn.ts';

export interface Settings {
  dirs: string[];
  /** Empty lets Baton choose. */
  dbPath: string;
  /** Milliseconds; 0 is no bound. */
  timeout: number;
  verbose: boolean;
  maxCompletedRuns: number;
  /** Days; 0 keeps runs for ever. */
  maxRunAge: number;
  encryptionKey: string;
  opencodePath: string;
  shellPath: string;
  home: string;
  /** Milliseconds. */
  askTimeout: number;
  linkScheme: string;
  /** How many calls of each kind a script may have under way. */
  maxReaders: number;
  maxWriters: number;
  maxMcpCalls: number;
  /** How many shell steps run at once, and how many megabytes each may print. 0 is no bound. */
  maxProcesses: number;
  maxOutput: number;
  temporalAddress: string;
  temporalStore: string;
  webhookPort: number;
  /** Calls a minute. */
  webhookRate: number;
}

const DURATIONS = ['timeout', 'askTimeout'] as const;

/** Settings as a user gives them. */
export type GivenSettings = {
  [Name in keyof Settings]?: Settings[Name] | (Name extends (typeof DURATIONS)[number] ? Duration : never);
};

/** Each setting's environment variable and default. In VS Code a setting is `baton.<name>`. */
export const settingRecords: { [Name in keyof Settings]: { env: string; default: Settings[Name] } } = {
  dirs: {
    env: 'WORKFLOW_DIRS',
    default: ['.opencode/workflows', '.claude/workflows', '~/.opencode/workflows', '~/.claude/workflows'],
  },
  dbPath: { env: 'WORKFLOW_DB_PATH', default: '' },
  timeout: { env: 'WORKFLOW_TIMEOUT', default: 0 },
  verbose: { env: 'WORKFLOW_VERBOSE', default: false },
  maxCompletedRuns: { env: 'WORKFLOW_MAX_COMPLETED_RUNS', default: 1000 },
  maxRunAge: { env: 'WORKFLOW_MAX_RUN_AGE', default: 30 },
  encryptionKey: { env: 'WORKFLOW_ENCRYPTION_KEY', default: '' },
  opencodePath: { env: 'BATON_OPENCODE', default: '' },
  shellPath: { env: 'BATON_SHELL', default: '' },
  home: { env: 'BATON_HOME', default: '' },
  askTimeout: { env: 'BATON_ASK_TIMEOUT', default: 600_000 },
  linkScheme: { env: 'BATON_LINK_SCHEME', default: 'vscode' },
  maxReaders: { env: 'BATON_MAX_READERS', default: DEFAULT_WIDTHS.readers },
  maxWriters: { env: 'BATON_MAX_WRITERS', default: DEFAULT_WIDTHS.writers },
  maxMcpCalls: { env: 'BATON_MAX_MCP_CALLS', default: DEFAULT_WIDTHS.tools },
  maxProcesses: { env: 'BATON_MAX_PROCESSES', default: 64 },
  maxOutput: { env: 'BATON_MAX_OUTPUT', default: 256 },
  temporalAddress: { env: 'BATON_TEMPORAL_ADDRESS', default: '' },
  temporalStore: { env: 'BATON_TEMPORAL_STORE', default: '' },
  webhookPort: { env: 'BATON_WEBHOOK_PORT', default: 47839 },
  webhookRate: { env: 'BATON_WEBHOOK_RATE', default: 1200 },
};

function parseSetting(variable: string, text: string, like: unknown): unknown {
  if (Array.isArray(like)) return text.split(',').flatMap((item) => item.trim() || []);
  if (typeof like === 'boolean') return !/^(false|0|no|off)$/i.test(text.trim());
  if (typeof like !== 'number') return text;
  if (Number(text) >= 0) return Number(text);
  throw new BatonError('bad-setting', `${variable} is "${text}". Set it to a number, 0 or more.`);
}

function millisecondsIn(source: string, text: string): number {
  const ms = parseDuration(text) ?? Number(text);
  if (ms >= 0) return ms;
  throw new BatonError('bad-setting', `${source} is "${text}". Set it to ${expectedDuration(0)}.`);
}

/** What is `given` wins over the environment, and that over the defaults. */
export function resolveSettings(env: NodeJS.ProcessEnv, given: GivenSettings = {}): Settings {
  const entries = Object.entries(settingRecords).map(([name, record]) => {
    const [own, text] = [given[name as keyof Settings], env[record.env]];
    if (!DURATIONS.some((each) => each === name))
      return [name, own ?? (text ? parseSetting(record.env, text, record.default) : record.default)];
    if (typeof own === 'string') return [name, millisecondsIn(`The setting "${name}"`, own)];
    return [name, own ?? (text ? millisecondsIn(record.env, text) : record.default)];
  });
  const settings = Object.fromEntries(entries) as Settings;
  return { ...settings, home: resolve(settings.home || envPaths('baton', { suffix: '' }).data) };
}

/** The environment that gives these settings to another process. */
export function settingsAsEnv(settings: GivenSettings): Record<string, string> {
  const entries = Object.entries(settingRecords).flatMap(([name, { env }]) => {
    const value = settings[name as keyof Settings];
    return value === undefined ? [] : [[env, String(value)] as const];
  });
  return Object.fromEntries(entries);
}
