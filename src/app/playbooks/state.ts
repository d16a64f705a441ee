import { randomUUID } from 'node:crypto';
import type { EffectHost } from '../../effects/context.ts';
import type { History } from '../../store/history.ts';
import type { KeyValueStore } from '../../store/key-value.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { Consents } from '../catalog/consents.ts';
import type { RunStateCache } from '../runs/state-cache.ts';
import type { Settings } from '../settings.ts';
import type { TriggerControl } from '../triggers.ts';
import type { Draft } from './api.ts';

export interface PlaybookParts {
  host: EffectHost;
  settings: Settings;
  catalog: Catalog;
  consents: Consents;
  store: KeyValueStore;
  history: History;
  views: RunStateCache;
  triggers: TriggerControl;
  requireTrust(): void;
  /** Drafts or archives have changed. */
  changed(): void;
}

export const DRAFTS = 'drafts/';
const NEWS = 'playbooks/news';

export const setupChatOf = (workflowId: string): string => `setup-chat/${workflowId}`;

export function liveDrafts(store: KeyValueStore): Draft[] {
  const all = [...store.under(DRAFTS).values()] as unknown as Draft[];
  return all.filter(({ expiresAt }) => expiresAt > Date.now()).sort((one, other) => one.expiresAt - other.expiresAt);
}

/** Does `work` in a transaction that also sets a change marker for other processes. */
export async function announce(parts: PlaybookParts, work: () => void): Promise<void> {
  await parts.store.transaction(() => {
    parts.store.put(NEWS, randomUUID());
    work();
  });
  parts.changed();
}

/** Gives a function that says whether the marker has changed since it was last called. */
export function changeMarkerIn(store: KeyValueStore): () => boolean {
  let heard: string | undefined;
  return () => heard !== (heard = store.get<string>(NEWS));
}
