import { isSecretEnv, Masker } from '../effects/masker.ts';
import type { RunStart } from '../engine/interpret.ts';
import { secretsOf } from '../language/inputs.ts';
import { mapValues, member, type Json, type JsonObject } from '../model/json.ts';
import type { DetailEvent } from '../model/run/details.ts';
import type { Outcome, RunEvent } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import { MASK } from '../model/templates/render.ts';
import type { Signal } from '../runtime/platform.ts';
import type { Keyring } from './keyring.ts';

const LONGEST_SUMMARY = 16_000;
const LONGEST_LABEL = 80;

/** An event as it is stored: masked for anyone to read, with the true one encrypted beside it where replay needs that. */
export type StoredEvent = RunEvent & { sealed?: string };

export interface StoredSignal {
  key: Key;
  at: number;
  body: string;
}

/** The secrets that a run has from its start. */
export function secretsAt({ workflow, inputs, env, presets }: RunStart): Json[] {
  const variables = Object.entries(env).flatMap(([name, value]) => (isSecretEnv(name, value) ? value : []));
  return [...secretsOf(workflow, inputs), ...variables, ...(presets?.secrets ?? [])];
}

/** Masks and encrypts a run's secrets on their way to the database. The true values stay in memory. */
export class Vault {
  readonly masker = new Masker();
  private readonly keyring: Keyring;

  constructor(keyring: Keyring, start: RunStart) {
    this.keyring = keyring;
    this.masker.add(secretsAt(start));
    if (keyring.configured) this.masker.add(keyring.configured);
    for (const name of start.workflow.secrets) this.masker.addNamed(name, member(start.inputs, name));
  }

  sealStart({ workflow, inputs, env, presets }: RunStart): { inputs: JsonObject; sealed?: string } {
    const masked = mapValues(inputs, (value, name) => (workflow.secrets.includes(name) ? MASK : this.mask(value)));
    const hidden =
      presets !== undefined || Object.keys(env).length > 0 || JSON.stringify(masked) !== JSON.stringify(inputs);
    return { inputs: masked, sealed: hidden ? this.keyring.seal({ inputs, env, presets }) : undefined };
  }

  seal(event: RunEvent): StoredEvent {
    switch (event.type) {
      case 'secrets':
        return { ...event, values: [], sealed: this.keyring.seal(event) };
      case 'settled': {
        const outcome = this.maskOutcome(event.outcome);
        const same = outcome === event.outcome || JSON.stringify(outcome) === JSON.stringify(event.outcome);
        return same ? event : { ...event, outcome, sealed: this.keyring.seal(event) };
      }
      case 'began': {
        const question = event.question && { ...event.question, message: this.mask(event.question.message) };
        if (question?.kind === 'question') question.parts = this.mask(question.parts);
        // Cut after masking, or the cut could leave half of a secret.
        return { ...event, question, summary: this.mask(event.summary)?.slice(0, LONGEST_SUMMARY) };
      }
      case 'stepEnded':
        return {
          ...event,
          output: this.mask(event.output),
          error: this.mask(event.error),
          reason: this.mask(event.reason),
        };
      case 'ended':
        return { ...event, error: this.mask(event.error) };
      case 'detail': {
        if (event.name !== 'call') return { ...event, value: this.mask(event.value) } as DetailEvent;
        const label = this.mask(event.value.label).slice(0, LONGEST_LABEL);
        return { ...event, value: { ...this.mask(event.value), label } };
      }
      default:
        return event;
    }
  }

  /** A signal is stored as JSON: its output, or a string where that had to be encrypted. */
  sealSignal(output: JsonObject): string {
    const body = JSON.stringify(output);
    return JSON.stringify(this.mask(output)) === body ? body : JSON.stringify(this.keyring.seal(output));
  }

  unsealSignal({ key, at, body }: StoredSignal): Signal {
    const output = JSON.parse(body) as JsonObject | string;
    return { key, at, output: typeof output === 'string' ? this.keyring.unseal(output) : output };
  }

  private maskOutcome(outcome: Outcome): Outcome {
    if (outcome.status !== 'done' && outcome.status !== 'failed') return outcome;
    if (this.masker.isEmpty && !outcome.output?.$sealed) return outcome;
    const output = outcome.output && this.mask({ ...outcome.output });
    delete output?.$sealed;
    if (outcome.status === 'done') return { ...outcome, output: output! };
    return { ...outcome, output, error: mapValues(outcome.error, (text) => this.mask(text)) as typeof outcome.error };
  }

  private mask<Value extends Json | undefined>(value: Value): Value {
    return value === undefined || this.masker.isEmpty ? value : (this.masker.json(value) as Value);
  }
}
