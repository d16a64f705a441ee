import { isNumber } from '../model/exact-number.ts';
import { asText, isObject, isScalar, type Json } from '../model/json.ts';
import { MASK } from '../model/templates/render.ts';

const SHORTEST_ENV_SECRET = 8;
const PUBLIC_ENV =
  /^(HOME|PATH|PWD|OLDPWD|USER|USERNAME|USERPROFILE|LOGNAME|HOSTNAME|SHELL|TERM|EDITOR|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TEMP|TMP|XDG_\w+|NODE_ENV|CI)$/i;

/** A short or plainly public value is left in output, which masking it would make unreadable. */
export function isSecretEnv(name: string, value: string): boolean {
  return value.length >= SHORTEST_ENV_SECRET && !PUBLIC_ENV.test(name);
}

/** Inside longer data, such as `user:password`, these are the characters that the secret alone decides, at each offset. */
function base64Of(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inner = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64').replace(/=+$/, ''), ...inner];
}

/** The ways in which a secret turns up when a step passes it on. */
function encodingsOf(secret: string): string[] {
  const lines = secret.split(/\r?\n/).filter((line) => line.trim().length >= SHORTEST_ENV_SECRET);
  const whole = Buffer.from(secret).toString();
  const base64 = secret.length >= SHORTEST_ENV_SECRET ? base64Of(secret) : [];
  const encoded = encodeURIComponent(whole);
  return [
    secret,
    secret.trim(),
    ...lines,
    JSON.stringify(secret).slice(1, -1),
    encoded,
    encoded.replaceAll('%2F', '/'),
    new URLSearchParams({ '': whole }).toString().slice(1),
    ...base64,
  ];
}

/** Knows the secrets of one run, and takes them out of text and data. */
export class Masker {
  private readonly secrets = new Set<string>();
  private readonly named = new Map<string, string>();

  get isEmpty(): boolean {
    return this.secrets.size === 0 && this.named.size === 0;
  }

  /** Data is full of booleans that are no secret, so one that is can be recognised only by its field's name. */
  addNamed(name: string, value: Json | undefined): void {
    if (value !== undefined && value !== null && typeof value !== 'string') this.named.set(name, JSON.stringify(value));
  }

  /** Returns whether it was new. Of a list or a map, each text and number inside is a secret. */
  add(value: Json): boolean {
    const before = this.secrets.size;
    if (!isScalar(value)) for (const item of Object.values(value)) this.add(item);
    else if (typeof value !== 'boolean' && value !== null)
      for (const encoding of encodingsOf(asText(value))) if (encoding.trim()) this.secrets.add(encoding);
    return this.secrets.size > before;
  }

  text(text: string): string {
    let masked = '';
    let taken = 0;
    for (const [start, end] of this.find(text)) {
      masked += text.slice(taken, start) + MASK;
      taken = end;
    }
    return masked + text.slice(taken);
  }

  json(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.json(item));
    if (!isObject(value)) return isNumber(value) && this.secrets.has(asText(value)) ? MASK : value;
    // Output names such as `stdout` are too short to be taken for a secret.
    const nameOf = (name: string): string =>
      name.length > SHORTEST_ENV_SECRET + 2 || this.secrets.has(name) ? this.text(name) : name;
    const masked = (name: string, item: Json): Json =>
      this.named.has(name) && this.named.get(name) === JSON.stringify(item) ? MASK : this.json(item);
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [nameOf(name), masked(name, item)]));
  }

  /** Masks text that comes in pieces. An ending that may be the start of a secret is held back until that is known. */
  stream(write: (text: string) => void): { write(text: string): void; end(): void } {
    let held = '';
    const release = (length: number): void => {
      if (length > 0) write(this.text(held.slice(0, length)));
      held = held.slice(length);
    };
    return {
      write: (text) => {
        held += text;
        release(this.safeLength(held));
      },
      end: () => release(held.length),
    };
  }

  /** The ranges of the secrets in `text`, in order, with those that overlap joined. */
  private find(text: string): [number, number][] {
    const found: [number, number][] = [];
    for (const secret of this.secrets)
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
        found.push([at, at + secret.length]);
    const joined: [number, number][] = [];
    for (const place of found.sort((one, other) => one[0] - other[0])) {
      const last = joined.at(-1);
      if (last && place[0] < last[1]) last[1] = Math.max(last[1], place[1]);
      else joined.push(place);
    }
    return joined;
  }

  private safeLength(text: string): number {
    let cut = text.length;
    for (const secret of this.secrets) {
      let at = text.indexOf(secret[0]!, Math.max(0, text.length - secret.length + 1));
      while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(secret[0]!, at + 1);
      if (at >= 0) cut = Math.min(cut, at);
    }
    return cut === text.length ? cut : (this.find(text).find(([start, end]) => start < cut && cut < end)?.[0] ?? cut);
  }
}
