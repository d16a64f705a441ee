import { asText, isObject, isScalar, mapLeaves, type Json, type JsonObject } from '../model/json.ts';
import { unfinishedSecretLength, wellKnownSecrets } from '../model/secrets/fields.ts';
import { credentialsIn, isCredentialName, isStandIn, SHORTEST } from '../model/secrets/variables.ts';
import { MASK } from '../model/templates/render.ts';
import { CONTEXT, PatternSet, type Match } from './pattern-set.ts';
import { patternsOf } from './secret-patterns.ts';
import { findQuotedPieces, NamedSecrets } from './secrets-in-place.ts';

/** Output names such as `stdout` are too short to be taken for a secret. */
const LONGEST_OWN_NAME = 10;
/** Past this many, as in a list of users with their keys, secrets are not looked for in base64 and hex. */
const MOST_ENCODED = 500;
/** Enough to hold a well-known field's name, up to its value. */
const KEPT_BEHIND = CONTEXT + 64;
const LONG_HOLD = 20_000;

class Secrets extends PatternSet {
  readonly values = new Set<string>();

  /** Returns whether it was new. */
  keep(value: string): boolean {
    const secret = value.trim();
    if (secret === '' || this.values.has(secret)) return false;
    this.values.add(secret);
    for (const pattern of patternsOf(secret, this.values.size <= MOST_ENCODED)) this.add(pattern);
    return true;
  }
}

const environments = new WeakMap<NodeJS.ProcessEnv, Secrets>();

/** The credentials in an environment, whether or not a workflow names them. */
export const credentialsInEnvironment = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env).flatMap(([name, value = '']) => credentialsIn(name, value, SHORTEST.unused));

/** Whether a field of a secret map would be found all over ordinary text. */
function isCommon(name: string, value: Json): boolean {
  if (!isScalar(value) || value === null) return false;
  const text = asText(value);
  const isCredential = isCredentialName(name) || /^(pin|otp|code|cv[cv])$/i.test(name);
  return text !== '' && (isStandIn(text) || text.length < SHORTEST[isCredential ? 'used' : 'unused']);
}

function credentialsOf(env: NodeJS.ProcessEnv): Secrets {
  if (environments.has(env)) return environments.get(env)!;
  const secrets = new Secrets();
  for (const secret of credentialsInEnvironment(env)) secrets.keep(secret);
  environments.set(env, secrets);
  return secrets;
}

/** Knows the secrets of one run and the credentials in this process's environment, and takes them out of text and data. */
export class Masker {
  private readonly own = new Secrets();
  private readonly ambient: Secrets;
  private readonly named = new NamedSecrets();
  private readonly found: string[] = [];

  /** `key` is Baton's own, which is masked like a credential of the environment. */
  constructor(env: NodeJS.ProcessEnv = {}, key = '') {
    this.ambient = credentialsOf(env);
    this.ambient.keep(key);
  }

  get isEmpty(): boolean {
    return this.own.values.size + this.ambient.values.size + this.named.size === 0;
  }

  /** Data is full of booleans that are no secret, so one that is can be recognised only by its field's name. */
  addNamed(name: string, value: Json | undefined): void {
    if (value !== undefined && value !== null && typeof value !== 'string') this.named.add(name, value);
  }

  /** Returns whether it was new. Of a list or a map, each value inside is a secret, a map's common ones only in place. */
  add(value: Json): boolean {
    const before = this.own.values.size;
    if (Array.isArray(value)) for (const item of value) this.add(item);
    else if (isObject(value))
      for (const [name, item] of Object.entries(value)) {
        const items = Array.isArray(item) ? item : [item];
        const rare = items.filter((each) => !isCommon(name, each));
        if (rare.length < items.length) this.named.add(name, item);
        this.add(rare);
      }
    else if (value !== null && typeof value !== 'boolean') this.own.keep(asText(value));
    return this.own.values.size > before;
  }

  /** Adds the values of well-known fields, such as `access_token`. */
  discover(value: Json | undefined): void {
    for (const secret of wellKnownSecrets(value)) this.adopt(secret);
  }

  /**
   * The secrets that it has come upon since the last call, which the run must store: those that it discovered, and those
   * of the environment that it had to mask, since the next process may have another environment.
   */
  takeFound(): string[] {
    return this.found.splice(0);
  }

  known(): string[] {
    return [...this.own.values, ...this.ambient.values];
  }

  /** The secrets that a value holds. */
  secretsIn(value: Json): string[] {
    const held = new Set<string>();
    mapLeaves(value, (leaf) => {
      for (const { secret } of this.matches(asText(leaf), 0)) held.add(secret);
      return null;
    });
    return [...held];
  }

  text(text: string): string {
    return this.between(text, 0, text.length, this.find(text, 0));
  }

  /** Gives the very same value where it holds no secret. */
  json(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (isObject(value)) return this.object(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.json(item));
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    if (value === null || typeof value === 'boolean') return value;
    const digits = asText(value);
    return this.has(digits) ? this.text(digits) : value;
  }

  /** Masks text that comes in pieces. An ending that may be the start of a secret is held back until that is known. */
  stream(write: (text: string) => void): { write(text: string): void; end(): void } {
    let [text, from, nextLook] = ['', 0, 0];
    const release = (limit: number): void => {
      const ranges = this.find(text, from);
      const cut = Math.max(from, ranges.find(([start, end]) => start < limit && limit < end)?.[0] ?? limit);
      if (cut > from) write(this.between(text, from, cut, ranges));
      from = Math.min(cut, KEPT_BEHIND);
      text = text.slice(cut - from);
    };
    return {
      write: (more) => {
        text += more;
        if (text.length < nextLook) return;
        if (text.includes('"')) this.discover(text);
        const unfinished = text.length - unfinishedSecretLength(text);
        release(Math.min(unfinished, this.own.firstOpen(text, from), this.ambient.firstOpen(text, from)));
        // Each look starts over, so a very long secret would otherwise take quadratic time.
        nextLook = text.length > LONG_HOLD ? text.length * 2 : 0;
      },
      end: () => {
        if (nextLook > 0) this.discover(text);
        release(text.length);
      },
    };
  }

  private has(secret: string): boolean {
    return this.own.values.has(secret) || this.ambient.values.has(secret);
  }

  private adopt(secret: string): void {
    if (this.own.keep(secret)) this.found.push(secret);
  }

  private object(value: JsonObject): JsonObject {
    let changed: Map<string, [string, Json]> | undefined;
    for (const name in value) {
      const item = value[name]!;
      const masked = this.named.has(name, item) ? MASK : this.json(name === 'base64' ? this.bytes(item) : item);
      const shown = name.length > LONGEST_OWN_NAME || this.has(name) ? this.text(name) : name;
      if (masked !== item || shown !== name) (changed ??= new Map()).set(name, [shown, masked]);
    }
    return changed ? Object.fromEntries(Object.entries(value).map((entry) => changed.get(entry[0]) ?? entry)) : value;
  }

  /** Output that is not UTF-8 is kept in base64, which would hide a secret that is escaped or in Latin-1. */
  private bytes(base64: Json): Json {
    if (typeof base64 !== 'string') return base64;
    const text = Buffer.from(base64, 'base64').toString('latin1');
    const masked = this.text(text);
    return masked === text ? base64 : Buffer.from(masked, 'latin1').toString('base64');
  }

  private between(text: string, from: number, to: number, ranges: [number, number][]): string {
    let masked = '';
    for (const [start, end] of ranges) {
      if (end > to) break;
      masked += text.slice(from, start) + MASK;
      from = end;
    }
    return masked + text.slice(from, to);
  }

  private matches(text: string, from: number): Match[] {
    const matches: Match[] = [];
    this.ambient.find(text, from, matches);
    findQuotedPieces(text, from, this.ambient.values, matches);
    for (const { secret } of matches) this.adopt(secret);
    this.own.find(text, from, matches);
    findQuotedPieces(text, from, this.own.values, matches);
    return matches;
  }

  /** The ranges of the secrets in `text`, in order, with those that overlap joined. */
  private find(text: string, from: number): [number, number][] {
    const joined: [number, number][] = [];
    const matches = this.matches(text, from);
    const ranges = this.named.size > 0 ? [...matches, ...this.named.rangesIn(text, from)] : matches;
    for (const { start, end } of ranges.sort((one, other) => one.start - other.start)) {
      const last = joined.at(-1);
      if (last && start < last[1]) last[1] = Math.max(last[1], end);
      else joined.push([start, end]);
    }
    return joined;
  }
}
