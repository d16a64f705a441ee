import { createReadStream, lstatSync, mkdirSync, readFileSync, rmSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { BatonError, codeOf, messageOf } from '../model/errors.ts';
import { asText, isScalar, stringifyJson, type JsonObject } from '../model/json.ts';
import type { Effect } from '../model/steps/effect.ts';
import { isInside, realPath } from '../system/paths.ts';
import { bytesOr, captureBytes, outputsOf } from './capture-bytes.ts';
import type { EffectContext, EffectHandler } from './context.ts';

/** Up to this size a read is made in one call, which costs far less than a stream. */
const SMALL_BYTES = 1024 * 1024;

const DENIED = 'permission is denied';
const reasons: Record<string, string> = {
  ENOENT: 'there is no such file. Paths count from the workspace folder',
  ENOTDIR: 'a part of its path is a file, not a folder',
  EACCES: DENIED,
  EPERM: DENIED,
  ELOOP: 'its links lead in a circle',
  ENAMETOOLONG: 'its name is too long',
  ENOSPC: 'the disk is full',
  EROFS: 'the disk is read-only',
  ERR_INVALID_ARG_VALUE: 'its name holds a NUL character',
};

function locate({ action, path, allowOutside }: Effect<'file'>, { dir, workspace, artifacts }: EffectContext): string {
  const given = resolve(dir, path);
  // Deleting a link removes the link, so only the folders that lead to it are followed.
  const real = action === 'delete' ? join(realPath(dirname(given)), basename(given)) : realPath(given);
  const holds = (root?: string): boolean =>
    root !== undefined && (isInside(root, real) || isInside(realPath(root), real));
  if (allowOutside || holds(workspace) || holds(artifacts)) return real;
  throw new Error(`it leads outside the workspace, to ${real}. If that is meant, add "allowOutside: true" to the step`);
}

/** A pipe or a device could block for ever, and must not be replaced. */
function requireFile(stats: Stats | undefined): void {
  if (stats && !stats.isFile() && !stats.isSymbolicLink())
    throw new Error(`it is ${stats.isDirectory() ? 'a folder' : 'a pipe, socket or device'}, not a file`);
}

async function read(path: string, context: EffectContext): Promise<JsonObject> {
  const stats = lstatSync(path);
  requireFile(stats);
  const content = captureBytes(context);
  if (stats.size <= SMALL_BYTES) content.write(readFileSync(path));
  else for await (const bytes of createReadStream(path, { signal: context.signal })) content.write(bytes as Buffer);
  return outputsOf({ content: content.end() });
}

async function change({ action, content }: Effect<'file'>, path: string): Promise<JsonObject> {
  requireFile(lstatSync(path, { throwIfNoEntry: false }));
  if (action === 'delete') {
    rmSync(path, { force: true });
    return { success: true };
  }
  if (content === undefined) throw new Error('the step has no "content". For an empty file, give content: ""');
  const { default: writeAtomically } = await import('write-file-atomic');
  mkdirSync(dirname(path), { recursive: true });
  const text = (): string => (isScalar(content) ? asText(content) : `${stringifyJson(content, 2)}\n`);
  await writeAtomically(path, bytesOr(content, text));
  return { success: true };
}

export const file: EffectHandler<'file'> = {
  async run(effect, context) {
    try {
      const path = locate(effect, context);
      return await (effect.action === 'read' ? read(path, context) : change(effect, path));
    } catch (error) {
      context.signal.throwIfAborted();
      const reason = reasons[codeOf(error) ?? ''] ?? messageOf(error);
      throw new BatonError('file-failed', `Cannot ${effect.action} "${effect.path}": ${reason}.`);
    }
  },
};
