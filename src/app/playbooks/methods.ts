import { BatonError, isError, offer } from '../../model/errors.ts';
import { hasEnded } from '../../model/run/events.ts';
import { PLAYBOOK_STEP, playbookOf } from '../../model/workflow/playbook.ts';
import { summaryOf } from '../../store/history.ts';
import { archiveOf, unpauseOf } from '../../triggers/firing.ts';
import type { CatalogEntry } from '../catalog/entry.ts';
import { missingRequirementsOf } from '../preflight/preflight.ts';
import type { PlaybookMethods, PlaybookView } from './api.ts';
import type * as Designer from './designer.ts';
import type * as Drafts from './drafts.ts';
import { announce, DRAFTS, liveDrafts, setupChatOf, type PlaybookParts } from './state.ts';

const LONGEST_SUMMARY = 4000;

function latestRunOf({ history, views }: PlaybookParts, workflowId: string): PlaybookView['latestRun'] {
  const [row] = history.list({ workflowId, limit: 1 });
  if (!row) return undefined;
  const step = views.step(row, PLAYBOOK_STEP);
  const answer = typeof step?.output?.response === 'string' ? step.output.response.trim() : '';
  const summary = answer.length > LONGEST_SUMMARY ? `${answer.slice(0, LONGEST_SUMMARY)}…` : answer || undefined;
  return { ...summaryOf(row), summary, hasChat: step?.tries.some(({ handle }) => handle?.sessionId) ?? false };
}

async function viewOf(parts: PlaybookParts, found: CatalogEntry): Promise<PlaybookView> {
  const { id, file, description, problems, playbook, triggers } = await parts.triggers.entryOf(found);
  const latestRun = latestRunOf(parts, id);
  function status(): PlaybookView['status'] {
    if (parts.store.get(archiveOf(id))) return 'archived';
    if (problems.some(isError)) return 'invalid';
    if (latestRun && !hasEnded(latestRun.status)) return 'running';
    return !triggers || triggers.state === 'armed' ? 'active' : triggers.state;
  }
  return {
    ...playbook!,
    ...{ id, file, description, problems, latestRun },
    status: status(),
    triggerState: triggers?.state,
    triggers: triggers?.list ?? [],
    hasSetupChat: parts.store.get(setupChatOf(id)) !== undefined,
  };
}

async function archive(parts: PlaybookParts, id: string, archived: boolean): Promise<void> {
  const { store, catalog } = parts;
  const ids = [...(await catalog.all()).map((found) => found.id), ...store.under(archiveOf('')).keys()];
  if (!ids.includes(id)) throw new BatonError('unknown-workflow', `There is no workflow "${id}".${offer(id, ids)}`);
  await announce(parts, () => {
    // Firings that were missed while it was archived are not caught up.
    if (!archived && store.get(archiveOf(id))) store.put(unpauseOf(id), Date.now());
    store.put(archiveOf(id), archived || undefined);
  });
}

export function playbookMethods(parts: PlaybookParts): PlaybookMethods {
  const { catalog, store } = parts;
  async function trusted<Value>(work: () => Promise<Value>): Promise<Value> {
    parts.requireTrust();
    return work();
  }
  const drafts = (): Promise<typeof Drafts> => trusted(() => import('./drafts.ts'));
  const designer = (): Promise<typeof Designer> => trusted(() => import('./designer.ts'));
  return {
    async playbooks() {
      const isListed = ({ workflow, problems }: CatalogEntry): boolean =>
        Boolean(workflow && playbookOf(workflow)) && !problems.some(({ code }) => code === 'hidden');
      return Promise.all((await catalog.all()).filter(isListed).map((found) => viewOf(parts, found)));
    },
    readiness: (name) => trusted(async () => missingRequirementsOf((await catalog.get(name)).workflow, parts.host)),
    archive: (id, archived) => trusted(() => archive(parts, id, archived)),

    previewDraft: async (request) => (await drafts()).previewDraft(parts, request),
    drafts: () => Promise.resolve(store).then(liveDrafts),
    draftOf: async (token) => (await drafts()).draftOf(parts, token),
    saveDraft: async (id, { sessionId } = {}) => (await drafts()).saveDraft(parts, id, sessionId),
    discardDraft: (id) => trusted(() => announce(parts, () => store.put(DRAFTS + id, undefined))),

    designerCommand: async ({ about } = {}) => (await designer()).designerCommand(parts, about),
    setupChatCommand: async (id) => (await designer()).setupChatCommand(parts, id),
  };
}
