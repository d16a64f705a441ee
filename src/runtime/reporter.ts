import type { JsonObject } from '../model/json.ts';
import type { Answer, Aside, Outcome, RunEvent } from '../model/run/events.ts';
import type { Hold } from '../model/run/hold.ts';
import { asideKey, type Key } from '../model/run/keys.ts';
import type { Spending } from '../model/run/usage.ts';
import type { Operation } from './operation.ts';
import type { Signal } from './platform.ts';

/** What a person has said to the agent of a step. */
export type Message = { key: Key; text: string };

/** What an effect can tell its run while it is under way. */
export interface Reporter {
  /** Stores what recovery would need after a crash, such as a process id or a session id. */
  note(handle: JsonObject): void;
  /** Stores a secret that the effect discovered, so that it is masked after a replay too. */
  keepSecret(value: string): void;
  /** Undefined once `signal` has withdrawn the question. `onTold` is called once `onWait` has told someone of it. */
  ask(question: Aside, signal: AbortSignal, onTold?: () => void): Promise<Answer | undefined>;
  spent(more: Spending): void;
  /** Says why the effect stands still, or with undefined that it goes on. */
  hold(hold: Hold | undefined): void;
  /** All that has been said to its step so far, in earlier tries too, oldest first. */
  messages(): Message[];
  /** Tells a message's sender whether the agent gets it. */
  heard(message: Key, taken: boolean): void;
}

export interface ReporterHost {
  record(event: RunEvent): void;
  commit(): void;
  request(operation: Operation): void;
  settle(operation: Operation, outcome: Outcome): void;
  /** An effect has started or stopped waiting for a person. */
  asking(change: 1 | -1): void;
  hold(key: Key, hold: Hold | undefined): void;
  messagesFor(attempt: Key): Signal[];
  missed(message: Key): void;
}

export function reporterOf(run: ReporterHost, key: Key): Reporter {
  let [asked, open] = [0, 0];
  return {
    /** Stores what recovery would need after a crash, such as a process id or a session id. */
    note(handle) {
      run.record({ type: 'noted', key, handle });
      run.commit();
    },
    keepSecret: (value) => run.record({ type: 'secrets', key: `${key}#secret`, values: [value] }),
    spent: (more) => run.record({ type: 'spent', key, ...more }),
    hold: (hold) => run.hold(key, hold),
    messages: () => run.messagesFor(key).map((signal) => ({ key: signal.key, text: signal.output.text as string })),
    heard(message, taken) {
      if (!taken) run.missed(message);
      run.record({ type: 'heard', key: message, taken });
    },
    async ask(question, signal, onTold) {
      if (open++ === 0) run.asking(1);
      const outcome = await new Promise<Outcome>((resolve) => {
        const aside: Operation = { key: asideKey(key, ++asked), question, resolve, onTold };
        run.request(aside);
        signal.addEventListener('abort', () => {
          run.settle(aside, { status: 'aborted' });
          // A run that is being released settles nothing, and its effect must still end.
          resolve({ status: 'aborted' });
        });
      });
      if (--open === 0) run.asking(-1);
      return outcome.status === 'done' ? (outcome.output as Answer) : undefined;
    },
  };
}
