import { delimiter } from 'node:path';
import { isOfTheSurroundings } from '../model/run/surroundings.ts';
import { renewableIn } from '../model/secrets/variables.ts';
import { childEnv } from '../system/child-env.ts';
import { callerVariables } from '../system/git-variables.ts';
import type { Database } from './database.ts';
import type { Keyring } from './keyring.ts';

/** These lead to a terminal, a login, an editor or a CI job that may be gone by the time that a run goes on. */
const OF_THE_SESSION = [
  /^(SSH_(AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|GPG_(TTY|AGENT_INFO)|(GIT|SSH|SUDO)_ASKPASS|KRB5CCNAME|BROWSER)$/i,
  /^((WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_\w+|XDG_(RUNTIME_DIR|SESSION_\w+|SEAT|VTNR)|SECURITYSESSIONID|WSL_INTEROP)$/i,
  /^(TERM|TERM_(PROGRAM|SESSION)\w*|TERMINFO|COLORTERM|COLUMNS|LINES|TMUX(_PANE)?|STY|WINDOWID|(ITERM|KITTY|WEZTERM|WT)_\w+)$/i,
  /^(PWD|OLDPWD|SHLVL|_|TMPDIR|TMP|TEMP|(VSCODE|ELECTRON)_\w+)$/i,
  /^(GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|RUNNER_TEMP|ACTIONS_\w+)$/i,
  /^(BATON_\w+|WORKFLOW_(DIRS|DB_PATH|TIMEOUT|VERBOSE|MAX_COMPLETED_RUNS|MAX_RUN_AGE|ENCRYPTION_KEY))$/i,
];
/** No secrets, but they are issued with one, and are of no use beside another. */
const WITH_A_CREDENTIAL = /(ACCESS_KEY_ID|(CREDENTIAL|SESSION|TOKEN)_EXPIRATION)$/i;
const PREFIX = 'environment/';

/** The variables that belong to whoever drives a run now: the session's, and credentials, which may be renewed. */
function currentPartOf(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isCurrent = ([name, value = '']: [string, string | undefined]): boolean =>
    [...OF_THE_SESSION, WITH_A_CREDENTIAL].some((names) => names.test(name)) ||
    renewableIn(name, value, 1).includes(value);
  return { ...callerVariables(env), ...Object.fromEntries(Object.entries(env).filter(isCurrent)) };
}

const withoutCredentials = (name: string, value: string): string =>
  renewableIn(name, value).reduce((rest, secret) => rest.replaceAll(secret, '\0'), value);

function resumed(name: string, pinned: string, now: string | undefined): string {
  if (now === undefined) return pinned;
  // A version manager's folder may have gone with its terminal, and a missing program may since have been installed.
  if (name.toUpperCase() === 'PATH') {
    const had = pinned.split(delimiter);
    return [pinned, ...now.split(delimiter).filter((folder) => folder && !had.includes(folder))].join(delimiter);
  }
  // A new password in the same address is a renewal. Another address is not.
  return withoutCredentials(name, pinned) === withoutCredentials(name, now) ? now : pinned;
}

/** Whether a variable now has another value than a run pinned. A renewed credential and another terminal make no difference. */
export function differsFromPinned(name: string, pinned: string | null, env: NodeJS.ProcessEnv): boolean {
  const now = env[name];
  if (now === undefined) return pinned !== null;
  if (Object.hasOwn(currentPartOf({ [name]: now }), name)) return pinned !== null;
  return pinned === null || withoutCredentials(name, pinned) !== withoutCredentials(name, now);
}

const PINNED = `SELECT DISTINCT body ->> 'environment' AS id FROM baton_runs CROSS JOIN baton_batches b ON b.id = n << 32`;

/** Only inside a transaction. Removes the environments of the runs that `remove` deletes, unless another run has them. */
export function withPrunedEnvironments(database: Database, runs: number[], remove: () => void): void {
  const idsOf = (where: string, among: unknown[]): string[] =>
    database
      .all<{ id: string | null }>(`${PINNED} WHERE ${where}`, JSON.stringify(among))
      .flatMap(({ id }) => id ?? []);
  const had = idsOf('n IN (SELECT value FROM json_each(?1))', runs);
  remove();
  // The limit ends the search as soon as each is found to be in use.
  const used = idsOf(`body ->> 'environment' IN (SELECT value FROM json_each(?1)) LIMIT ${had.length}`, had);
  for (const id of had) if (!used.includes(id)) database.run('DELETE FROM baton_state WHERE name = ?', PREFIX + id);
}

/**
 * Pins the variables that runs start with, so that their commands see the same from whichever terminal they go on.
 * Runs that start alike share one sealed copy, so a run pays one look-up.
 */
export class StartEnvironments {
  private readonly database: Database;
  private readonly keyring: Keyring;
  private readonly env: NodeJS.ProcessEnv;
  private own: { id: string; variables: Record<string, string> } | undefined;

  constructor(database: Database, keyring: Keyring, env: NodeJS.ProcessEnv) {
    [this.database, this.keyring, this.env] = [database, keyring, env];
  }

  /** The id of this process's environment. */
  get id(): string {
    if (this.own) return this.own.id;
    const current = currentPartOf(this.env);
    const entries = Object.entries(childEnv(this.env)).filter(([name]) => !Object.hasOwn(current, name));
    entries.sort(([one], [other]) => (one < other ? -1 : 1));
    const id = this.keyring.sign(JSON.stringify([this.keyring.configured, entries]));
    return (this.own = { id, variables: Object.fromEntries(entries) }).id;
  }

  /** Only inside the transaction that stores a run, and before that is stored. */
  keep(): void {
    const { database, id } = this;
    if (database.value('SELECT 1 FROM baton_state WHERE name = ?', PREFIX + id)) return;
    const sealed = JSON.stringify(this.keyring.seal(this.own!.variables));
    database.run('INSERT INTO baton_state VALUES (?, ?, NULL)', PREFIX + id, sealed);
  }

  /** The variables as they were pinned. Undefined where that needs another key. */
  pinned(id: string): Record<string, string> | undefined {
    const sealed = this.database.value<string>('SELECT value FROM baton_state WHERE name = ?', PREFIX + id);
    try {
      return this.keyring.unseal(JSON.parse(sealed!) as string);
    } catch {
      return undefined;
    }
  }

  /** A keyed digest of each variable that may steer a program, whether or not a command names it. */
  digestsOf(env: NodeJS.ProcessEnv): Map<string, string> {
    const current = currentPartOf(env);
    const steering = Object.entries(childEnv(env)).filter(
      ([name]) => !Object.hasOwn(current, name) && !isOfTheSurroundings(name),
    );
    return new Map(
      steering.map(([name, value]) => [name, this.keyring.sign(`${name}=${withoutCredentials(name, value)}`)]),
    );
  }

  /** The environment for the commands of a run that pinned `id`. Undefined where that needs another key. */
  of(id: string | undefined): NodeJS.ProcessEnv | undefined {
    const { env } = this;
    if (id === undefined || id === this.id) return env;
    const pinned = this.pinned(id);
    if (!pinned) return undefined;
    const kept = Object.entries(pinned).map(([name, value]) => [name, resumed(name, value, env[name])] as const);
    return { ...Object.fromEntries(kept), ...currentPartOf(env) };
  }
}
