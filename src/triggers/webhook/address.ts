import { stringifyJson, type Json } from '../../model/json.ts';
import type { WebhookAddress } from '../../model/workflow/triggers.ts';
import type { ValueType, Workflow } from '../../model/workflow/workflow.ts';
import { shellWord } from '../../system/shell-word.ts';
import type { TriggerHost } from '../source.ts';
import { callerInputs } from './payload.ts';
import { currentPort, LOOPBACK } from './port.ts';
import { ensureSecret } from './secret.ts';

const samples: Record<ValueType, Json> = {
  string: 'example',
  number: 1,
  integer: 1,
  boolean: false,
  array: [],
  object: {},
};

/** The default of a secret is left out, and so applies without being shown. */
function sampleBody(workflow: Workflow): string {
  const entries = callerInputs(workflow)
    .filter(([name, input]) => input.default === undefined || !workflow.secrets.includes(name))
    .map(([name, input]) => [name, input.default ?? input.enum?.[0] ?? samples[input.type ?? 'string']]);
  return stringifyJson(Object.fromEntries(entries));
}

export async function webhookAddress(
  host: TriggerHost,
  workflow: Workflow,
  regenerate: boolean,
): Promise<WebhookAddress> {
  const url = `http://${LOOPBACK}:${await currentPort(host)}/workflows/${encodeURIComponent(workflow.id)}`;
  const secret = await ensureSecret(host, workflow.id, regenerate);
  const curl = [
    // A proxy from the environment would be shown the secret, and could not reach this machine's loopback.
    `curl --noproxy ${LOOPBACK} -X POST ${shellWord(url)}`,
    `-H ${shellWord(`Authorization: Bearer ${secret}`)}`,
    `-H 'Content-Type: application/json'`,
    `--data ${shellWord(sampleBody(workflow))}`,
  ].join(' \\\n  ');
  return { url, secret, curl };
}
