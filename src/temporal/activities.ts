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
import { bootId } from '../system/process-identity.ts';
import { commitOf } from './commit.ts';
import { names, type Activities, type Done, type Job, type Told } from './contract.ts';
import { anyCommitOf } from './project.ts';
import { noteRunHome } from './run-checkout.ts';
import type { Slots } from './slots.ts';

const [BEAT_MS, ANSWER_LOOK_MS] = [250, 300];
/** A cancel comes in the reply to a heartbeat, but a wide fan's heartbeats would be most of the cluster's work. */
const FAN_BEAT_MS = 1000;

export interface ActivityParts {
  host: EffectHost;
  client: Client;
  current(): Context;
  /** This checkout's task queue. */
  home: string;
  slots: Slots;
  /** Why this checkout cannot take work that needs the commit, if it cannot. */
  refusal(commit: string | undefined): Promise<string | undefined>;
}

/** What a try leaves in the store while it runs, for whoever must recover it. */
interface Trace {
  machine: string;
  home: string;
  boot: string;
  handle: JsonObject;
}

async function doJob({ host, client, home }: ActivityParts, context: Context, job: Job): Promise<Done> {
  const { runId, key, effect } = job;
  const run = client.workflow.getHandle(runId);
  const file = runFile(host.dataDir, runId, key, 'trace');
  const done: Omit<Done, 'outcome'> = { secrets: [] };
  const masker = new Masker();
  masker.add(job.secrets);
  let telling: Promise<unknown> = Promise.resolve();
  let asked = 0;
  const tell = (told: Told): Promise<unknown> =>
    (telling = telling.then(() => run.signal(names.told, told)).catch(() => undefined));

  const scope: TryScope = {
    ...{ host, runId, key, masker },
    note(handle) {
      done.handle = { ...done.handle, ...handle, ...(effect.type === 'agent' && { machine: hostname() }) };
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(
        file,
        JSON.stringify({ machine: hostname(), home, boot: bootId(), handle: done.handle } satisfies Trace),
      );
      // A signal costs as much as a step, and only an agent's handle is of use to views while it runs.
      if (effect.type === 'agent') void tell({ key, note: done.handle });
    },
    keepSecret: (value) => void done.secrets.push(value),
    spent: (spent) => void tell({ key, spent }),
    async ask(question, signal) {
      const number = ++asked;
      await tell({ key, ask: number, question });
      while (await sleep(ANSWER_LOOK_MS, true, { signal }).catch(() => false)) {
        const answer = await run
          .query<Answer | null | 'waiting', [string, number]>(names.answer, key, number)
          .catch(() => 'waiting' as const);
        if (answer !== 'waiting') return answer ?? undefined;
      }
      return void tell({ key, withdraw: number });
    },
  };

  async function recovered(): Promise<Outcome> {
    const trace = (existsSync(file) ? parseJson(readFileSync(file, 'utf8')) : undefined) as Trace | undefined;
    const here = trace?.machine === hostname();
    // Any worker on the machine can end what a command left running, but an agent's work belongs to its checkout.
    const reachable = effect.type !== 'agent' || trace?.home === home;
    const outcome = reachable ? await recover(effect, here ? trace.handle : {}, scope).outcome : undefined;
    return outcome ?? { status: 'interrupted', rebooted: here && trace.boot !== bootId() };
  }

  async function performed(): Promise<Outcome> {
    context.cancellationSignal.throwIfAborted();
    const performance = perform(effect, scope);
    context.cancellationSignal.addEventListener('abort', () => performance.abort());
    return performance.outcome;
  }

  const outcome = await (context.info.attempt > 1 ? recovered() : performed());
  await telling;
  // Whether this is a cancel or the worker's end, Temporal must hear it as that and not as a result.
  if (outcome.status === 'aborted') context.cancellationSignal.throwIfAborted();
  if (done.handle) rmSync(file, { force: true });
  return { ...done, outcome };
}

/** Two checkouts may share a home, so the worktrees that one makes for another's run are kept apart. */
function asGuest({ host, home }: ActivityParts): EffectHost {
  return { ...host, worktrees: join('worktrees', `spread-${digest(home).replace(/\W/g, '').slice(0, 10)}`) };
}

async function doAway(parts: ActivityParts, context: Context, job: Job): Promise<Done> {
  const host = asGuest(parts);
  const done = await doJob({ ...parts, host }, context, job);
  const { outcome } = done;
  const branch = job.effect.type === 'agent' && 'output' in outcome && outcome.output?.branch;
  if (typeof branch !== 'string') return done;
  const failed = (why: string): Done => {
    const message = `${why}\nThat is on ${hostname()}, in a worktree of ${host.root}.`;
    return { ...done, outcome: { ...outcome, status: 'failed', error: { message } } };
  };
  if (outcome.status === 'failed') return failed(outcome.error.message);
  return pack(host, job.runId, branch, job.origin?.commit).then(
    (parcel) => ({ ...done, parcel }),
    (error: unknown) => failed(`The branch ${branch} could not be sent home. ${messageOf(error)}`),
  );
}

export function activitiesFor(parts: ActivityParts): Activities {
  const { host, home, slots } = parts;
  const isAway = ({ origin }: Job): boolean => origin !== undefined && origin.home !== home;

  async function beating<Result>(work: (context: Context) => Promise<Result>, ms = BEAT_MS): Promise<Result> {
    const context = parts.current();
    const beat = setInterval(() => context.heartbeat(), ms);
    return work(context).finally(() => clearInterval(beat));
  }
  const work = (context: Context, job: Job): Promise<Done> => (isAway(job) ? doAway : doJob)(parts, context, job);

  return {
    async claim(commit, runId) {
      const refused = await parts.refusal(commit);
      if (refused) return { refused };
      noteRunHome(host, runId);
      return { home, commit: commit?.startsWith(anyCommitOf('')) ? await commitOf(host.root, host.env) : commit };
    },
    perform: (job) => beating((context) => slots.run(() => work(context, job))),
    offer: (job) =>
      beating(async (context) => {
        // A second attempt must say that the first was lost, whoever gets it.
        const first = context.info.attempt === 1;
        const refused = first && isAway(job) && (await parts.refusal(job.origin?.commit));
        if (refused) return (slots.rest(), { refused });
        if (first && slots.full) return { busy: true };
        return { ...(await slots.run(() => work(context, job), 'offered')), home };
      }, FAN_BEAT_MS),
    receive: (parcel) => beating(({ cancellationSignal }) => receive(host, parcel, cancellationSignal)),
    release: (parcel) => beating(() => release(asGuest(parts), parcel)),
    endLeftovers,
  };
}
