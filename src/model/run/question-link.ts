import type { Key } from './keys.ts';

/** The extension's id, by which an editor routes a link to it. */
const AUTHORITY = 'baton.baton';

export interface LinkedQuestion {
  root: string;
  runId: string;
  key: Key;
}

/** An editor decodes a link once before it hands that over, so the parts are in hexadecimal, which has nothing to decode. */
const toHex = (text: string): string =>
  Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, '0')).join('');

const fromHex = (hex: string): string =>
  new TextDecoder().decode(Uint8Array.from(hex.match(/../g)!, (pair) => parseInt(pair, 16)));

export function linkTo(scheme: string, { root, runId, key }: LinkedQuestion): string {
  return `${scheme}://${AUTHORITY}/question/${runId}/${toHex(key)}/${toHex(root)}`;
}

/** Undefined for any path that `linkTo` did not make. */
export function questionAt(path: string): LinkedQuestion | undefined {
  const [, runId, key, root] = /^\/question\/([\w-]+)\/((?:[\da-f]{2})+)\/((?:[\da-f]{2})+)$/.exec(path) ?? [];
  return runId ? { runId, key: fromHex(key!), root: fromHex(root!) } : undefined;
}
