import type { WebhookAddress } from '../../model/triggers.ts';
import type { Workflow } from '../../model/workflow.ts';
import type { TriggerHost } from '../source.ts';

export function webhookAddress(host: TriggerHost, { id }: Workflow, regenerate: boolean): Promise<WebhookAddress> {
  return Promise.reject(new Error(`No address for ${id} in ${host.root} (${regenerate}).`));
}
