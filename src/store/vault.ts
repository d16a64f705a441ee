import { Masker } from '../effects/masker.ts';
import type { RunStart } from '../engine/interpret.ts';
import { since } from '../engine/revision.ts';
import { secretsOf, withMaskedDefaults } from '../language/inputs.ts';
import { asText, mapLeaves, mapValues, member, type Json, type JsonObject } from '../model/json.ts';
import type { DetailEvent } from '../model/run/details.ts';
import type { Outcome, Question, RunEvent } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import { maskQuestion } from '../model/run/mask-question.ts';
import { MASK } from '../model/templates/render.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { Signal } from '../runtime/platform.ts';
import type { StoredEvent, StoredStart } from './history.ts';
import type { Keyring } from './keyring.ts';

const LONGEST_SUMMARY = 16_000;
const LONGEST_LABEL = 80;
const SHORTEST_IN_DEFINITION = 12;
/** A run of the first revision was started on the promise that every other variable that it names stays masked. */
const PUBLIC_VARIABLE =
  /^(HOME|PATH|PWD|OLDPWD|USER|USERNAME|USERPROFILE|LOGNAME|HOSTNAME|SHELL|TERM|EDITOR|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TEMP|TMP|XDG_\w+|NODE_ENV|CI)$/i;

export interface StoredSignal {
  key: Key;
  at: number;
  body: string;
}

/** The secrets that a run has from its start. */
export function secretsAt({ workflow, inputs, env, presets, revision = 1 }: RunStart): Json[] {
  const promised = Object.entries(revision < since.plainVariables ? env : {}).flatMap(([name, value]) =>
    value.length >= 8 && !PUBLIC_VARIABLE.test(name) ? value : [],
  );
  return [...secretsOf(workflow, inputs, env), ...promised, ...(presets?.secrets ?? [])];
}

export function unsealSignal(keyring: Keyring, { key, at, body }: StoredSignal): Signal {
  const output = JSON.parse(body) as JsonObject | string;
  return { key, at, output: typeof output === 'string' ? keyring.unseal(output) : output };
}

const definitionTexts = new WeakMap<Workflow, string>();

/** Masks and encrypts a run's secrets on their way to the database. The true values stay in memory. */
export class Vault {
  readonly masker: Masker;
  /** It knows secrets that it did not at the run's start, so what was stored earlier may hold them. */
  hasLearnt = false;
  private readonly keyring: Keyring;

  constructor(keyring: Keyring, start: RunStart, env: NodeJS.ProcessEnv) {
    this.keyring = keyring;
    this.masker = new Masker(env, keyring.configured);
    this.masker.add(secretsAt(start));
    for (const name of start.workflow.secrets) this.masker.addNamed(name, member(start.inputs, name));
  }

  learn(values: Json[]): void {
    this.masker.add(values);
    this.hasLearnt ||= values.length > 0;
  }

  /** The definition as it is stored. One with a secret in it, such as a default, is also sealed with the run's start. */
  maskDefinition(workflow: Workflow): Workflow {
    if (this.masker.isEmpty && workflow.secrets.length === 0) return workflow;
    if (!definitionTexts.has(workflow)) definitionTexts.set(workflow, JSON.stringify(workflow));
    const text = definitionTexts.get(workflow)!;
    if (workflow.secrets.length === 0 && this.masker.text(text) === text) return workflow;
    const masked = mapLeaves(withMaskedDefaults(workflow) as unknown as Json, (leaf) => {
      const shown = typeof leaf === 'string' ? this.masker.text(leaf) : leaf;
      // A short secret may also be a word of the format, or of a step's id, which views need.
      return asText(leaf).length - asText(shown).length >= SHORTEST_IN_DEFINITION - MASK.length ? shown : leaf;
    });
    return JSON.stringify(masked) === text ? workflow : (masked as unknown as Workflow);
  }

  /** `workflow` is the true definition, where the stored one differs. */
  sealStart(
    { inputs, env, presets, ...start }: RunStart,
    workflow?: Workflow,
  ): { inputs: JsonObject; sealed?: string } {
    const masked = mapValues(inputs, (value, name) =>
      start.workflow.secrets.includes(name) ? MASK : this.mask(value),
    );
    const differs = Object.keys(inputs).some((name) => masked[name] !== inputs[name]);
    const hidden = differs || workflow !== undefined || presets !== undefined || Object.keys(env).length > 0;
    return { inputs: masked, sealed: hidden ? this.keyring.seal({ inputs, env, presets, workflow }) : undefined };
  }

  resealStart(start: RunStart, stored: StoredStart): StoredStart {
    const { inputs, sealed } = this.sealStart({ ...start, presets: undefined, env: {} });
    return { ...stored, inputs: this.mask(stored.sealed ? stored.inputs : inputs), sealed: stored.sealed ?? sealed };
  }

  /** A stored event, masked with all that is known now. */
  reseal({ sealed, ...event }: StoredEvent): StoredEvent {
    const masked = event.type === 'secrets' ? event : this.seal(event);
    return sealed ? { ...masked, sealed } : masked;
  }

  maskQuestion<Asked extends Question>(question: Asked): Asked {
    return maskQuestion(question, (value) => this.mask(value));
  }

  seal(event: RunEvent): StoredEvent {
    switch (event.type) {
      case 'secrets':
        return { ...event, values: [], sealed: this.keyring.seal(event) };
      case 'settled': {
        const outcome = this.maskOutcome(event.outcome);
        return outcome === event.outcome ? event : { ...event, outcome, sealed: this.keyring.seal(event) };
      }
      case 'began': {
        const question = event.question && this.maskQuestion(event.question);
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
    this.masker.discover(output);
    return JSON.stringify(this.mask(output) === output ? output : this.keyring.seal(output));
  }

  resealSignal(body: string): string {
    const output = JSON.parse(body) as JsonObject | string;
    return typeof output === 'string' ? body : this.sealSignal(output);
  }

  private maskOutcome(outcome: Outcome): Outcome {
    if (outcome.status !== 'done' && outcome.status !== 'failed') return outcome;
    const { $sealed, ...open } = outcome.output ?? {};
    const output = this.mask($sealed ? open : outcome.output);
    if (outcome.status === 'done') return output === outcome.output ? outcome : { ...outcome, output: output! };
    const { message, stack } = outcome.error;
    const error = { ...outcome.error, message: this.mask(message), stack: this.mask(stack) };
    const same = output === outcome.output && error.message === message && error.stack === stack;
    return same ? outcome : { ...outcome, output, error };
  }

  private mask<Value extends Json | undefined>(value: Value): Value {
    return value === undefined || this.masker.isEmpty ? value : (this.masker.json(value) as Value);
  }
}
