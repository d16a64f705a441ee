import { createHash, randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { placeFindings } from '../../language/check/findings.ts';
import { formatOf, parseDocument } from '../../language/parse/parse-document.ts';
import { BatonError, formatProblem, isError, isForeign, offer, type Problem } from '../../model/errors.ts';
import { isInside, realPath } from '../../system/paths.ts';
import { viewOf } from '../../triggers/view.ts';
import { isInClaudeFolder, type CatalogEntry } from '../catalog/entry.ts';
import { missingRequirementsOf } from '../preflight/preflight.ts';
import type { Draft, DraftRequest, PlaybookMethods } from './api.ts';
import { announce, DRAFTS, liveDrafts, setupChatOf, type PlaybookParts } from './state.ts';

const LIFE_MS = 30 * 60_000;
const NO_ID = '(no id)';
const FILE_NAME = /^[a-z\d][\w-]{0,79}$/i;

/** Only a digest is stored, so the database gives no token away. */
const idOf = (token: string): string => createHash('sha256').update(token).digest('hex');

const refusal = (message: string): BatonError => new BatonError('bad-draft', message);

function textAt(file: string): string | undefined {
  return lstatSync(file, { throwIfNoEntry: false }) && readFileSync(file, 'utf8');
}

/** Neither a setting nor a link may lead a draft out of the workspace, or to a file that is no workflow. */
function isOwn({ catalog, host }: PlaybookParts, file: string): boolean {
  const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  const isListed = catalog.folders.includes(dirname(file)) && formatOf(file) && !isInClaudeFolder(file);
  return Boolean(isListed) && !isLink && isInside(host.root, realPath(file));
}

function fileToChange(parts: PlaybookParts, all: CatalogEntry[], id: string): string {
  const found = all.find((each) => each.id === id);
  if (!found)
    throw refusal(
      `There is no workflow "${id}" to replace.${offer(
        id,
        all.map((each) => each.id),
      )}`,
    );
  if (isOwn(parts, found.file)) return found.file;
  throw refusal(
    `"${id}" is no YAML or JSON file of this workspace, so a draft cannot change it. Draft a new one under another id.`,
  );
}

function ownFile(parts: PlaybookParts, id: string): string | undefined {
  return parts.catalog.folders.map((folder) => join(folder, `${id}.yaml`)).find((each) => isOwn(parts, each));
}

function newFile(parts: PlaybookParts, all: CatalogEntry[], id: string): string {
  if (!FILE_NAME.test(id)) throw refusal('The draft needs an "id" of letters, digits, - and _, which names its file.');
  if (all.some((each) => each.id === id))
    throw refusal(
      `There is a workflow "${id}" already. Choose another id, or to change that one, send "replaces": "${id}".`,
    );
  const file = ownFile(parts, id);
  if (!file) throw refusal('No workflow folder is inside this workspace, so there is nowhere to save a draft.');
  if (textAt(file) !== undefined) throw refusal(`${file} exists already. Choose another id.`);
  return file;
}

function requireSound(found: Pick<CatalogEntry, 'problems'>): string[] {
  const lines = found.problems.map((problem) => formatProblem('draft', problem));
  if (isForeign(found)) throw refusal('This is no workflow. It needs "instructions", "steps" or "phases".');
  if (!found.problems.some(isError)) return lines;
  throw new BatonError('invalid-workflow', ['Mend the draft and preview it again.', ...lines].join('\n'));
}

async function placedLacks(
  { host }: PlaybookParts,
  { file, workflow }: CatalogEntry,
  text: string,
): Promise<Problem[]> {
  return placeFindings(await missingRequirementsOf(workflow!, host), parseDocument(text, formatOf(file)!));
}

export async function previewDraft(
  parts: PlaybookParts,
  { text, replaces }: DraftRequest,
): ReturnType<PlaybookMethods['previewDraft']> {
  const all = (await parts.catalog.all()).filter((found) => !isForeign(found));
  const changed = replaces === undefined ? undefined : fileToChange(parts, all, replaces);
  const before = changed && textAt(changed);
  // Its paths start at the folder that it would be saved in.
  const found = await parts.catalog.check(
    changed ?? ownFile(parts, NO_ID) ?? join(parts.host.root, `${NO_ID}.yaml`),
    text,
  );
  const warnings = requireSound(found);
  if (changed && found.id !== replaces)
    throw refusal(
      `A change keeps the id, but this draft would be "${found.id}" in place of "${replaces}". Leave "id" as it was.`,
    );
  const file = changed ?? newFile(parts, all, found.id);
  requireSound({ problems: await placedLacks(parts, found, text) });

  const token = randomBytes(16).toString('hex');
  const triggers = (found.workflow!.triggers ?? []).map((trigger) => viewOf(trigger).words);
  const draft = {
    id: idOf(token),
    workflowId: found.id,
    file,
    text,
    before,
    triggers,
    expiresAt: Date.now() + LIFE_MS,
  };
  const { store } = parts;
  await announce(parts, () => {
    // A newer draft of a file takes the older one's place, so that only what is on show can be saved.
    const kept = new Set(liveDrafts(store).flatMap((other) => (other.file === file ? [] : other.id)));
    for (const id of store.under(DRAFTS).keys()) if (!kept.has(id)) store.put(DRAFTS + id, undefined);
    store.put(DRAFTS + draft.id, draft as Omit<typeof draft, 'before'>);
  });
  return { token, draft, warnings };
}

/** Throws unless the draft could be saved at this moment. */
function savable(parts: PlaybookParts, id: string): Draft {
  const draft = liveDrafts(parts.store).find((each) => each.id === id);
  if (!draft)
    throw new BatonError(
      'unknown-draft',
      'That preview is used, replaced, over 30 minutes old or unknown, so nothing was saved. Preview the draft again.',
    );
  if (!isOwn(parts, draft.file))
    throw refusal(`${draft.file} is not in this workspace's workflow folder, so nothing was saved.`);
  if (textAt(draft.file) === draft.before) return draft;
  throw new BatonError(
    'draft-outdated',
    `${draft.file} has changed since the preview, so nothing was saved. Read it, and preview the draft again.`,
  );
}

export const draftOf = (parts: PlaybookParts, token: string): Draft => savable(parts, idOf(token.trim()));

/** The database's lock is held from the check to the write, so of two that race, one saves. */
export async function saveDraft(parts: PlaybookParts, id: string, sessionId: string | undefined): Promise<void> {
  const { store, consents, catalog } = parts;
  const draft = savable(parts, id);
  const callable = await catalog.calledFiles.present(draft.file, draft.text);
  return announce(parts, () => {
    const { file, text, workflowId } = savable(parts, id);
    store.put(DRAFTS + id, undefined);
    if (sessionId) store.put(setupChatOf(workflowId), sessionId);
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, text);
    consents.letCall(file, callable);
    // A file is read without its byte order mark.
    consents.give(file, text.replace(/^\uFEFF/, ''));
  });
}
