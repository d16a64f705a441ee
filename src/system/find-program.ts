import { accessSync, constants, statSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { BatonError } from '../model/errors.ts';

/** All that a search knows of the machine. */
export interface Machine {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  isProgram: (path: string) => boolean;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function thisMachine(env: NodeJS.ProcessEnv): Machine {
  return { platform: process.platform, env, isProgram };
}

/** Windows ignores the letter case of a variable's name, but a copy of its environment does not. */
function variable({ platform, env }: Machine, name: string): string | undefined {
  if (platform !== 'win32') return env[name];
  return Object.entries(env).findLast(([other]) => other.toUpperCase() === name.toUpperCase())?.[1];
}

/**
 * The first program called one of `names` on PATH, or else in `moreFolders`. Relative folders are skipped, so that a
 * repository cannot supply the program. On Windows only an `.exe` counts: a `.cmd` would need cmd.exe.
 */
export function findProgram(
  names: string | string[],
  machine: Machine,
  moreFolders: string[] = [],
): string | undefined {
  const windows = machine.platform === 'win32';
  const path = windows ? win32 : posix;
  const fileNames = [names].flat().map((name) => (windows && !/\.exe$/i.test(name) ? `${name}.exe` : name));
  return [...(variable(machine, 'PATH') ?? '').split(path.delimiter), ...moreFolders]
    .map((folder) => (windows ? folder.replaceAll('"', '') : folder))
    .filter((folder) => path.isAbsolute(folder))
    .flatMap((folder) => fileNames.map((name) => path.join(folder, name)))
    .find(machine.isProgram);
}

/** Git Bash is found by way of Git, because the `bash.exe` on PATH is most often WSL's launcher. */
function findGitBash(machine: Machine): string | undefined {
  const git = findProgram('git', machine);
  const under = (name: string, folder: string): string[] => {
    const base = variable(machine, name);
    return base ? [win32.join(base, folder)] : [];
  };
  return [
    ...(git ? [win32.join(git, '../..'), win32.join(git, '../../..')] : []),
    ...under('ProgramFiles', 'Git'),
    ...under('ProgramFiles(x86)', 'Git'),
    ...under('LocalAppData', 'Programs/Git'),
    ...under('UserProfile', 'scoop/apps/git/current'),
  ]
    .map((folder) => win32.join(folder, 'bin/bash.exe'))
    .find(machine.isProgram);
}

/** Shells whose quoting is not POSIX's, so that a value would not stay one word, and WSL, which drops the values. */
const UNSUPPORTED_SHELL =
  /(?:^|[\\/])(?:cmd|powershell|pwsh|wsl|fish|nu|t?csh|(?:system32|windowsapps)[\\/]bash)(?:\.exe)?$/i;
const SETTING = 'the setting baton.shellPath (BATON_SHELL)';

/** The shell for commands: the one that the user `named`, or else the machine's own. */
export function findShell(named: string | undefined, machine: Machine): string {
  if (!named) {
    const shell = machine.platform === 'win32' ? findGitBash(machine) : '/bin/sh';
    if (shell) return shell;
    throw new BatonError('no-shell', `Shell steps need Git Bash. Install Git for Windows, or name it in ${SETTING}.`);
  }
  const shell = /[\\/]/.test(named) ? [named].find(machine.isProgram) : findProgram(named, machine);
  if (UNSUPPORTED_SHELL.test(shell ?? named))
    throw new BatonError('no-shell', `${shell ?? named} cannot run steps. Name sh, bash or Git Bash in ${SETTING}.`);
  if (shell) return shell;
  throw new BatonError('no-shell', `The shell "${named}" was not found. Correct or clear ${SETTING}.`);
}

/** The shell for `shell: bash`. The one for commands serves where it is a bash, as on Windows. */
export function findBash(named: string | undefined, machine: Machine): string {
  const usual = findShell(named, machine);
  if (/(?:^|[\\/])bash(?:\.exe)?$/i.test(usual)) return usual;
  const bash = machine.platform === 'win32' ? findGitBash(machine) : findProgram('bash', machine, ['/bin']);
  if (bash) return bash;
  throw new BatonError(
    'no-shell',
    `This step has "shell: bash", but bash was not found. Install it, or name it in ${SETTING}.`,
  );
}
