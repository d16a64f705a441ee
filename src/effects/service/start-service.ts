import { fork, type ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { parse, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError } from '../../model/errors.ts';
import { asText, type JsonObject } from '../../model/json.ts';
import { secretsAtPaths } from '../../model/secrets/paths.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { portOf, readyFault } from '../../model/steps/ready.ts';
import { childEnv } from '../../system/child-env.ts';
import { identify } from '../../system/process-identity.ts';
import { unlessAborted } from '../../system/unless-aborted.ts';
import { CutShort, EffectFailure, type EffectContext, type EffectHandler } from '../context.ts';
import { runFile } from '../run-files.ts';
import { commandOf, exitCodeOf, explainStart } from '../shell/command.ts';
import { visitsOf } from '../worktree/records.ts';
import { namedIn } from '../worktree/visit.ts';
import { endKeeper, endService } from './end-service.ts';
import type { Handover, KeeperNews, KeeperOrder } from './keeper.ts';
import { whyNotReady, type Address } from './probe.ts';
import { recordFile } from './records.ts';

const POLL_MS = 100;
const URL_IN_LINE = /https?:\/\/[^\s"'<>]*[^\s"'<>.,;:!)]/i;

/** The addresses that services of this process are about to take. Each would see the other's server as its own. */
const claimed = new Set<string>();

function readinessOf({ ready }: Effect<'service'>): { address?: Address; pattern?: string } {
  if (ready === undefined) return {};
  const fault = readyFault(ready);
  if (fault) throw new BatonError('bad-value', fault);
  if (typeof ready === 'string') return { address: { url: ready.trim() } };
  return ready.log === undefined ? { address: { port: portOf(ready)! } } : { pattern: asText(ready.log) };
}

function taken(address: Address): BatonError {
  const what = 'url' in address ? `answers at ${address.url}` : `listens on port ${address.port}`;
  return new BatonError(
    'address-taken',
    `Something else already ${what}, so the service was not started. Stop that, which may be a run that waits, or use another port.`,
  );
}

function forkKeeper({ host }: EffectContext): ChildProcess {
  const keeper = createRequire(import.meta.url).resolve('#service-keeper');
  return fork(keeper, {
    // It must hold no folder that someone may want to remove.
    cwd: parse(keeper).root,
    env: { ...childEnv(host.env), NODE_OPTIONS: '', ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    detached: true,
  });
}

type News<Type> = Extract<KeeperNews, { type: Type }>;

/** What the keeper says, as promises. `ended` only ever rejects. */
function listenTo(
  keeper: ChildProcess,
  failureOf: (news: News<'ended'>) => Error,
): { started: Promise<News<'started'>>; matched: Promise<News<'matched'>>; ended: Promise<never> } {
  const said = <Type extends KeeperNews['type']>(type: Type): Promise<News<Type>> =>
    new Promise((resolve) => keeper.on('message', (news: News<Type>) => news.type === type && resolve(news)));
  const ended = new Promise<never>((_, reject) => {
    void said('ended').then((news) => reject(failureOf(news)));
    keeper.on('error', reject);
    keeper.on('close', () => reject(new EffectFailure('The process that keeps the service was ended.')));
  });
  return { started: said('started'), matched: said('matched'), ended };
}

async function start(
  effect: Effect<'service'>,
  context: EffectContext,
  address?: Address,
  pattern?: string,
): Promise<JsonObject> {
  const { host, runId, signal } = context;
  const { key, alarm } = effect.service;
  const command = commandOf(effect, { ...context, key });
  const file = recordFile(host.dataDir, runId, key);
  const { secretOutputs = [] } = effect;
  const keeper = forkKeeper(context);
  const leader = keeper.pid === undefined ? undefined : identify(keeper.pid);
  const { started, matched, ended } = listenTo(keeper, ({ error, exit, unstarted }) =>
    exit
      ? new EffectFailure(`It ended before it was ready. ${error}`, {
          stdout: '',
          stderr: '',
          exitCode: exitCodeOf(exit),
        })
      : explainStart(Object.assign(new EffectFailure(error), unstarted), effect, command),
  );
  const polling = new AbortController();
  let missing = pattern === undefined ? 'It has not started.' : `It has printed no line that matches /${pattern}/.`;
  const untilReady = async (): Promise<JsonObject> => {
    await started;
    if (pattern !== undefined) {
      const url = URL_IN_LINE.exec((await matched).line)?.[0];
      return url ? { url } : {};
    }
    for (let why; address && (why = await whyNotReady(address, polling.signal));) {
      missing = why;
      await sleep(POLL_MS, undefined, { signal: polling.signal });
    }
    return address && 'url' in address ? address : {};
  };
  try {
    const log = { logFile: runFile(host.dataDir, runId, key, 'log'), holdsLog: secretOutputs.length > 0 };
    const named = namedIn(JSON.stringify(effect), resolve(host.home, 'worktrees'));
    const visits = named.flatMap(({ dir, dependencies }) => (dependencies ? visitsOf(dir) : []));
    const order = {
      visits,
      key,
      alarm,
      command,
      pattern,
      ...log,
      recordFile: file,
      mostBytes: host.bounds.outputBytes,
    };
    if (keeper.connected) keeper.send({ ...order, secrets: context.secrets() } satisfies KeeperOrder);
    const where = await unlessAborted(Promise.race([untilReady(), ended]), signal);
    await new Promise((resolve) =>
      keeper.send({ secretOutputs: secretsAtPaths(where, secretOutputs) } satisfies Handover, resolve),
    );
    return { stdout: '', stderr: '', exitCode: 0, ...where };
  } catch (error) {
    const reason = signal.aborted ? new CutShort(`The service was not ready. ${missing}`) : error;
    if (leader) await endKeeper(leader);
    await endService(file, runId);
    throw reason;
  } finally {
    polling.abort();
    if (keeper.connected) keeper.disconnect();
    keeper.unref();
  }
}

/** Starts a command under a keeper, and returns once it is ready. */
export const service: EffectHandler<'service'> = {
  async run(effect, context) {
    const { address, pattern } = readinessOf(effect);
    if (!address) return start(effect, context, undefined, pattern);
    const name = JSON.stringify(address);
    if (claimed.has(name)) throw taken(address);
    claimed.add(name);
    try {
      if ((await whyNotReady(address, context.signal)) === undefined) throw taken(address);
      context.signal.throwIfAborted();
      return await start(effect, context, address);
    } finally {
      claimed.delete(name);
    }
  },

  async recover({ service: { key } }, _handle, { host, runId }) {
    await endService(recordFile(host.dataDir, runId, key), runId);
    return undefined;
  },
};
