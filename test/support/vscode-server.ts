import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import {
  codeServerCommand,
  codeServerProfile,
  listeningAddress,
  SERVE_ON_LOOPBACK,
} from '../../scripts/code-server.mjs';

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.tips.enabled': false,
  // A webview that finishes loading takes the focus, which would close a palette that a test has just opened.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'typescript.tsserver.useSyntaxServer': 'never',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  // Otherwise the extension host reads all of /proc every few seconds, even with forwarding off.
  'remote.autoForwardPortsSource': 'output',
  'editor.cursorBlinking': 'solid',
  // As on the desktop: the browser build saves after a delay.
  'files.autoSave': 'off',
};

export interface ServerOptions {
  /** A folder that `installExtensions` has filled. Any number of servers may share it. */
  installed?: string;
  /** Added to the extension host's environment. May replace HOME and BATON_HOME. */
  env?: Record<string, string | undefined>;
  settings?: Record<string, unknown>;
  /** Leaves Workspace Trust on, so that opening a folder asks. */
  trustPrompt?: boolean;
}

/** The variables that keep an editor, Baton and OpenCode away from the real user's files. */
export const isolatedEnv = (home: string) => ({
  HOME: home,
  BATON_HOME: path.join(home, 'baton'),
  XDG_CONFIG_HOME: path.join(home, '.config'),
  XDG_DATA_HOME: path.join(home, '.local/share'),
  XDG_STATE_HOME: path.join(home, '.local/state'),
  XDG_CACHE_HOME: path.join(home, '.cache'),
});

/** Installs packages into an empty folder, for `startServer`. */
export async function installExtensions(folder: string, packages: string[]) {
  const [program, ...entry] = await codeServerCommand();
  const { args, env } = codeServerProfile(folder, isolatedEnv(folder));
  const installs = packages.flatMap((file) => ['--install-extension', file]);
  await promisify(execFile)(program, [...entry, ...args, ...installs], { env });
  return folder;
}

/** Starts code-server on loopback with a throwaway profile and home. */
export async function startServer({ installed, env: extraEnv, settings, trustPrompt }: ServerOptions) {
  const [program, ...entry] = await codeServerCommand();
  const profile = await mkdtemp(path.join(os.tmpdir(), 'baton-vscode-'));
  const home = path.join(profile, 'home');
  const { args, env } = codeServerProfile(profile, { ...isolatedEnv(home), ...extraEnv }, installed);
  const settingsFile = path.join(profile, 'data/User/settings.json');

  await mkdir(home);
  await mkdir(path.dirname(settingsFile), { recursive: true });
  await writeFile(settingsFile, JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
  await writeFile(path.join(profile, 'config.yaml'), 'auth: none\ncert: false\n');

  const trust = trustPrompt ? [] : ['--disable-workspace-trust'];
  // A process group of its own, so that ending it ends the extension host too.
  const child = spawn(program, [...entry, ...args, ...SERVE_ON_LOOPBACK, ...trust], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  function signal(name) {
    try {
      process.kill(-child.pid, name);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
  const kill = () => signal('SIGKILL');
  const exit = () => process.exit(130);
  process.on('exit', kill).on('SIGINT', exit).on('SIGTERM', exit);

  async function stop() {
    signal('SIGTERM');
    const impatience = setTimeout(kill, 5000);
    await exited;
    clearTimeout(impatience);
    kill();
    process.off('exit', kill).off('SIGINT', exit).off('SIGTERM', exit);
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  }

  return { url: await listeningAddress(child), env, stop };
}
