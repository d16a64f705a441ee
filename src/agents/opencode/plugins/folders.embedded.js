// Runs in OpenCode, beside each plugin. It keeps what works in a worktree away from the user's own checkout.
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

const FILE_TOOLS = ['write', 'edit', 'multiedit', 'patch', 'apply_patch'];
const SHELL_TOOLS = ['bash', 'shell'];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm;

function realPath(file) {
  if (existsSync(file)) return realpathSync.native(file);
  return path.dirname(file) === file ? file : path.join(realPath(path.dirname(file)), path.basename(file));
}

function isInside(folder, file) {
  const way = path.relative(realPath(folder), realPath(file));
  return way.split(path.sep)[0] !== '..' && !path.isAbsolute(way);
}

const withHome = (text) => text.replace(/(?<=^|[\s=<>])~(?=[\\/])|\$HOME\b|\$\{HOME\}/g, () => homedir());

/** Without quotes and escapes, so that one path reads the same however a command spells it. */
const plain = (text) =>
  text
    .replace(/\\(?=[ ()'&])|["']/g, '')
    .replaceAll('\\', '/')
    .replace(/(?<!:)\/+/g, '/');

/** Matches a folder's path, as a whole or as the start of a longer one. */
function mentionsOf(folder) {
  const spellings = [folder, realPath(folder)].map((each) => plain(each).replace(/[.*+?^${}()|[\]\\]/g, '\\$&'));
  const flags = process.platform === 'linux' ? 'g' : 'gi';
  return new RegExp(`(?<![\\w./-])(?:${spellings.join('|')})(?=$|[\\s/;&|)<>:,\`])`, flags);
}

export const isFenced = (tool) => FILE_TOOLS.includes(tool) || SHELL_TOOLS.includes(tool);

function pathsOf(tool, args) {
  if (SHELL_TOOLS.includes(tool)) return [args.workdir, args.cwd];
  if (!FILE_TOOLS.includes(tool)) return [];
  const patch = [args.patchText, args.patch, args.input].find((text) => typeof text === 'string') ?? '';
  return [args.filePath, args.path, ...[...patch.matchAll(PATCHED_FILE)].map(([, file]) => file.trim())];
}

/** Throws, with words for the model, where a tool would write in a folder that is closed to it, or a command names one. */
export function checkFence(fence, directory, tool, args) {
  if (!fence || !args) return;
  const { closed, open, refusal } = fence;
  const isClosed = (file) => closed.some((top) => isInside(top, file)) && !open.some((top) => isInside(top, file));
  const files = pathsOf(tool, args).filter((file) => typeof file === 'string');
  if (files.some((file) => isClosed(path.resolve(directory, withHome(file))))) throw new Error(refusal);
  if (!SHELL_TOOLS.includes(tool) || typeof args.command !== 'string') return;
  const rest = open.reduce((text, top) => text.replace(mentionsOf(top), '_'), plain(withHome(args.command)));
  if (closed.some((top) => mentionsOf(top).test(rest))) throw new Error(refusal);
}

/** The server runs without the variables of the git hook that started Baton. Commands in the user's own folder get them. */
export function restoreCallerVariables(env, directory) {
  const { home, variables } = JSON.parse(process.env.BATON_GIT_CALLER ?? '{}');
  if (!variables) return;
  env.BATON_GIT_CALLER = undefined;
  if (!isInside(home, directory)) Object.assign(env, variables);
}
