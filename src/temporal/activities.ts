import { setTimeout as sleep } from 'node:timers/promises';
import { mkdirSync, readFileSync, rmSync, writeFileSync, existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import type { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import type { EffectHost } from '../effects/context.ts';
import { endLeftovers } from '../effects/leftovers.ts';
import { Masker } from '../effects/masker.ts';
import type { Site } from '../effects/open-context.ts';
import { perform, recover } from '../effects/perform.ts';
import { bootId } from '../effects/process-identity.ts';
import { runFile } from '../effects/run-files.ts';
import type { Answer, Outcome } from '../model/events.ts';
import { parseJson, type JsonObject } from '../model/json.ts';
import { names, type Activities, type Done, type Job, type Told } from './contract.ts';

const [BEAT_MS, ANSWER_LOOK_MS] = [250, 300];

export interface ActivityParts {
  host: EffectHost;
  client: Client;
  current(): Context;
  /** This checkout's task queue. */
  home: string;
  slots: number;
  /** Why this checkout cannot take work that needs the commit, if it cannot. */
  refusal(commit: string | undefined): Promise<string | undefined>;
}

/** What a try leaves in the store while it runs, for whoever must recover it. */
interface Trace {
  machine: string;
  boot: string;
  handle: JsonObject;
}

async function doJob({ host, client }: ActivityParts, context: Context, job: Job): Promise<Done> {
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

  const site: Site = {
    ...{ host, runId, key, masker },
    note(handle) {
      done.handle = { ...done.handle, ...handle };
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, JSON.stringify({ machine: hostname(), boot: bootId(), handle: done.handle } satisfies Trace));
      // A signal costs as much as a step, and only an agent's handle is of use to views while it runs.
      if (effect.type === 'agent') void tell({ key, note: handle });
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
    const outcome = await recover(effect, here ? trace.handle : {}, site).outcome;
    return outcome ?? { status: 'interrupted', rebooted: here && trace.boot !== bootId() };
  }

  async function performed(): Promise<Outcome> {
    context.cancellationSignal.throwIfAborted();
    const performance = perform(effect, site);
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

export function activitiesFor(parts: ActivityParts): Activities {
  const { home } = parts;
  const slot = pLimit(parts.slots);
  return {
    async claim(commit) {
      const refused = await parts.refusal(commit);
      return refused ? { refused } : { home };
    },
    async perform(job, commit) {
      const context = parts.current();
      const beat = setInterval(() => context.heartbeat(), BEAT_MS);
      try {
        const refused = context.info.attempt === 1 && (await parts.refusal(commit));
        return refused ? { refused } : { ...(await slot(() => doJob(parts, context, job))), home };
      } finally {
        clearInterval(beat);
      }
    },
    endLeftovers,
  };
}
