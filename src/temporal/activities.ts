import { setTimeout as sleep } from 'node:timers/promises';
import { mkdirSync, readFileSync, rmSync, writeFileSync, existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { digest } from 'ohash';
import { endLeftovers } from '../effects/background-processes.ts';
import type { EffectHost } from '../effects/context.ts';
import { Masker } from '../effects/masker.ts';
import type { TryScope } from '../effects/open-context.ts';
import { perform, recover } from '../effects/perform.ts';
import { runFile } from '../effects/run-files.ts';
import { pack, receive, release } from '../effects/worktree/transfer.ts';
import { messageOf } from '../model/errors.ts';
import { parseJson, type JsonObject } from '../model/json.ts';
import type { Answer, Outcome } from '../model/run/events.ts';
import { maskQuestion } from '../model/run/mask-question.ts';
import { bootId } from '../system/process-identity.ts';
import { commitOf } from './commit.ts';
import { names, type Activities, type JobResult, type Job, type EffectMessage } from './contract.ts';
import { messageReader } from './messages.ts';
import { anyCommitOf } from './project.ts';
import { recordRunCheckout } from './run-checkout.ts';
import type { Slots } from './slots.ts';

const [HEARTBEAT_MS, ANSWER_POLL_MS] = [250, 300];
/** A cancel comes in the reply to a heartbeat, but a wide fan-out's heartbeats would be most of the cluster's work. */
const SPREAD_HEARTBEAT_MS = 1000;

export interface ActivityParts {
  host: EffectHost;
  client: Client;
  current(): Context;
  /** This checkout's task queue. */
  checkout: string;
  slots: Slots;
  /** Why this checkout cannot take work that needs the commit, if it cannot. */
  refusal(commit: string | undefined): Promise<string | undefined>;
}

/** What a try leaves in the store while it runs, for whoever must recover it. */
interface Trace {
  machine: string;
  /** The checkout's task queue. */
  home: string;
  boot: string;
  handle: JsonObject;
}

async function doJob({ host, client, checkout }: ActivityParts, context: Context, job: Job): Promise<JobResult> {
  const { runId, key, effect } = job;
  const run = client.workflow.getHandle(runId);
  const file = runFile(host.dataDir, runId, key, 'trace');
  const done: Omit<JobResult, 'outcome'> = { secrets: [] };
  const masker = new Masker(host.env);
  masker.add(job.secrets);
  let sending: Promise<unknown> = Promise.resolve();
  let asked = 0;
  const send = (message: EffectMessage): Promise<unknown> =>
    (sending = sending.then(() => run.signal(names.told, message)).catch(() => undefined));

  const scope: TryScope = {
    ...{ host, runId, key, masker },
    note(handle) {
      done.handle = { ...done.handle, ...handle, ...(effect.type === 'agent' && { machine: hostname() }) };
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(
        file,
        JSON.stringify({ machine: hostname(), home: checkout, boot: bootId(), handle: done.handle } satisfies Trace),
      );
      // A signal costs as much as a step, and only an agent's handle is of use to views while it runs.
      if (effect.type === 'agent') void send({ key, note: done.handle });
    },
    keepSecret: (value) => void done.secrets.push(value),
    spent: (spent) => void send({ key, spent }),
    hold: (hold) => void send({ key, hold: hold ?? null }),
    messages: messageReader({ ...job, store: host.dataDir }, () => run.query(names.messages, key)),
    heard: (heard, taken) => void send({ key, heard, taken }),
    async ask(question, signal, onTold) {
      const number = ++asked;
      // Only this worker knows the credentials in its environment.
      await send({ key, ask: number, question: maskQuestion(question, (value) => masker.json(value)) });
      while (await sleep(ANSWER_POLL_MS, true, { signal }).catch(() => false)) {
        const answer = await run
          .query<Answer | null | 'waiting' | 'told', [string, number]>(names.answer, key, number)
          .catch(() => 'waiting' as const);
        if (answer !== 'waiting' && answer !== 'told') return answer ?? undefined;
        if (answer === 'waiting') continue;
        onTold?.();
        onTold = undefined;
      }
      return void send({ key, withdraw: number });
    },
  };

  async function recovered(): Promise<Outcome> {
    const trace = (existsSync(file) ? parseJson(readFileSync(file, 'utf8')) : undefined) as Trace | undefined;
    const here = trace?.machine === hostname();
    // Any worker on the machine can end what a command left running, but an agent's work belongs to its checkout.
    const reachable = effect.type !== 'agent' || trace?.home === checkout;
    const outcome = reachable ? await recover(effect, here ? trace.handle : {}, scope).outcome : undefined;
    return outcome ?? { status: 'interrupted', rebooted: here && trace.boot !== bootId() };
  }

  async function performed(): Promise<Outcome> {
    context.cancellationSignal.throwIfAborted();
    const running = perform(effect, scope);
    context.cancellationSignal.addEventListener('abort', () => running.abort());
    return running.outcome;
  }

  const outcome = await (context.info.attempt > 1 ? recovered() : performed());
  if ('output' in outcome) masker.discover(outcome.output);
  if (!masker.isEmpty) masker.json(outcome);
  done.secrets.push(...masker.takeFound());
  await sending;
  // Whether this is a cancel or the worker's end, Temporal must get a cancellation and not a result.
  if (outcome.status === 'aborted') context.cancellationSignal.throwIfAborted();
  if (done.handle) rmSync(file, { force: true });
  return { ...done, outcome };
}

/** Two checkouts may share Baton's home folder, so the worktrees that one makes for another's run are kept apart. */
function hostForSpreadWork({ host, checkout }: ActivityParts): EffectHost {
  return { ...host, worktrees: join('worktrees', `spread-${digest(checkout).replace(/\W/g, '').slice(0, 10)}`) };
}

async function doSpreadJob(parts: ActivityParts, context: Context, job: Job): Promise<JobResult> {
  const host = hostForSpreadWork(parts);
  const done = await doJob({ ...parts, host }, context, job);
  const { outcome } = done;
  const branch = job.effect.type === 'agent' && 'output' in outcome && outcome.output?.branch;
  if (typeof branch !== 'string') return done;
  const failed = (why: string): JobResult => {
    const message = `${why}\nThat is on ${hostname()}, in a worktree of ${host.root}.`;
    return { ...done, outcome: { ...outcome, status: 'failed', error: { message } } };
  };
  if (outcome.status === 'failed') return failed(outcome.error.message);
  return pack(host, job.runId, branch, job.origin?.commit).then(
    (transfer) => ({ ...done, parcel: transfer }),
    (error: unknown) => failed(`The branch ${branch} could not be sent home. ${messageOf(error)}`),
  );
}

export function activitiesFor(parts: ActivityParts): Activities {
  const { host, checkout, slots } = parts;
  const isFromOtherCheckout = ({ origin }: Job): boolean => origin !== undefined && origin.home !== checkout;

  async function withHeartbeat<Result>(
    work: (context: Context) => Promise<Result>,
    ms = HEARTBEAT_MS,
  ): Promise<Result> {
    const context = parts.current();
    const heartbeat = setInterval(() => context.heartbeat(), ms);
    return work(context).finally(() => clearInterval(heartbeat));
  }
  const work = (context: Context, job: Job): Promise<JobResult> =>
    (isFromOtherCheckout(job) ? doSpreadJob : doJob)(parts, context, job);

  return {
    async claim(commit, runId) {
      const refused = await parts.refusal(commit);
      if (refused) return { refused };
      recordRunCheckout(host, runId);
      return {
        home: checkout,
        commit: commit?.startsWith(anyCommitOf('')) ? await commitOf(host.root, host.env) : commit,
      };
    },
    perform: (job) => withHeartbeat((context) => slots.run(() => work(context, job))),
    offer: (job) =>
      withHeartbeat(async (context) => {
        // A second attempt must say that the first was lost, whoever gets it.
        const first = context.info.attempt === 1;
        const refused = first && isFromOtherCheckout(job) && (await parts.refusal(job.origin?.commit));
        if (refused) return (slots.backOff(), { refused });
        if (first && slots.full) return { busy: true };
        return { ...(await slots.run(() => work(context, job), 'offered')), home: checkout };
      }, SPREAD_HEARTBEAT_MS),
    receive: (transfer) => withHeartbeat(({ cancellationSignal }) => receive(host, transfer, cancellationSignal)),
    release: (transfer) => withHeartbeat(() => release(hostForSpreadWork(parts), transfer)),
    endLeftovers,
  };
}
