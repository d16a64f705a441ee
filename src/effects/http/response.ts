import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import type { Response } from 'undici';
import { parseJson, type JsonObject } from '../../model/json.ts';
import { captureBytes, outputsOf, type Captured } from '../capture-bytes.ts';
import type { EffectContext } from '../context.ts';

const BOM = '\uFEFF';

/** For a text in another charset than UTF-8. Some servers name one for images too. */
function decoderFor(contentType: string | null): InstanceType<typeof TextDecoder> | undefined {
  try {
    const { essence, params } = new MIMEType(contentType ?? '');
    const decoder = new TextDecoder(params.get('charset') ?? 'utf-8');
    const isText = /^text\/|[/+](json|xml|javascript|x-www-form-urlencoded)$/.test(essence);
    return isText && decoder.encoding !== 'utf-8' ? decoder : undefined;
  } catch {
    // With no type or an unknown charset, it is UTF-8 or else bytes.
    return undefined;
  }
}

async function readBody({ body, headers }: Response, context: EffectContext): Promise<Captured> {
  const [capture, decoder] = [captureBytes(context), decoderFor(headers.get('content-type'))];
  for await (const bytes of (body ?? []) as AsyncIterable<Uint8Array>)
    capture.write(decoder ? Buffer.from(decoder.decode(bytes, { stream: true })) : bytes);
  if (decoder) capture.write(Buffer.from(decoder.decode()));
  const { text, original } = capture.end();
  const hasBom = !original && typeof text === 'string' && text.startsWith(BOM);
  return hasBom ? { text: text.slice(1), original: { prefix: BOM } } : { text, original };
}

/** `fetch` gives each byte of a header as one character, and a request's headers are sent as UTF-8. */
function headerText(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : value;
}

export async function outputOf(response: Response, context: EffectContext): Promise<JsonObject> {
  const { status, headers } = response;
  const { text, original } = await readBody(response, context);
  const isText = typeof text === 'string' && original?.base64 === undefined;
  return {
    status,
    headers: Object.fromEntries([...headers.keys()].map((name) => [name, headerText(headers.get(name)!)])),
    body: isText ? (parseJson(text) ?? null) : typeof text === 'string' ? null : text,
    ...outputsOf({ text: { text, original } }),
  };
}
