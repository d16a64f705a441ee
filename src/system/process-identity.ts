import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { codeOf } from '../model/errors.ts';
import { childEnv } from './child-env.ts';

/**
 * One process, told apart from any that gets its id later. On Linux `started` is its start in ticks since boot.
 * Elsewhere that takes a process to find out, so it is a time at which it was running: any reuse of the id starts later.
 */
export type ProcessIdentity = { pid: number; boot: string; started: number };

const UNKNOWN_START = -1;

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** Linux only; 0 elsewhere. */
  session: number;
  /** Linux only; 0 elsewhere. */
  started: number;
  zombie: boolean;
}

/** A file of `/proc/<pid>`, or '' where it cannot be read, as when the process is gone or is another user's. */
export function readProcFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

export function linuxEntry(pid: number): ProcessEntry | undefined {
  const stat = readProcFile(pid, 'stat');
  if (!stat) return undefined;
  // The program's name comes first, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  const at = (index: number): number => Number(fields[index]);
  return { pid, parent: at(1), group: at(2), session: at(3), started: at(19), zombie: /[ZX]/.test(fields[0] ?? '') };
}

/** What a system tool prints, or '' where it cannot be run. */
export function askSystem(program: string, ...args: string[]): string {
  const env = { ...childEnv(process.env), LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync(program, args, { env, encoding: 'utf8', windowsHide: true }).output?.[1]?.trim() ?? '';
}

function readBootId(): string {
  if (process.platform === 'linux') return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  if (process.platform !== 'win32') return askSystem('/usr/sbin/sysctl', '-n', 'kern.bootsessionuuid');
  const key = String.raw`HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters`;
  return /0x\w+/.exec(askSystem('reg.exe', 'query', key, '/v', 'BootId'))?.[0] ?? '';
}

let boot: string | undefined;

/** Changes each time the machine starts. It is '' where the system did not tell. */
export function bootId(): string {
  return (boot ??= readBootId());
}

/** True only where both boot ids are known, and differ. */
export function isEarlierBoot(id: string): boolean {
  return id !== '' && bootId() !== '' && id !== bootId();
}

export function identify(pid: number): ProcessIdentity {
  const started = process.platform === 'linux' ? (linuxEntry(pid)?.started ?? UNKNOWN_START) : Date.now();
  return { pid, boot: bootId(), started };
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** PowerShell is slow to start, and leases ask often. */
const windowsStarts = new LRUCache<number, string>({
  max: 100,
  ttl: 5000,
  memoMethod: (pid) =>
    askSystem('powershell.exe', '-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.ToString('o')`),
});

/** Whether the process that has this id is the one that `started` then, and still runs. Undefined where none tells. */
function isSameProcess(pid: number, started: number): boolean | undefined {
  if (process.platform === 'linux') {
    const entry = linuxEntry(pid);
    return entry && entry.started === started && !entry.zombie;
  }
  const hadStarted = (date: string): boolean | undefined =>
    Number.isNaN(Date.parse(date)) ? undefined : Date.parse(date) <= started;
  if (process.platform === 'win32') return hadStarted(windowsStarts.memo(pid));
  const [state = '', ...date] = askSystem('/bin/ps', '-o', 'stat=,lstart=', '-p', String(pid)).split(/\s+/);
  return state === '' ? undefined : !state.startsWith('Z') && hadStarted(`${date.join(' ')} UTC`);
}

/**
 * `dead` covers a zombie, and a process whose id was reused. `unknown` means that some process has the id, and the system
 * does not tell which: that is no ground to take over what it holds, and none to send it a signal.
 */
export function livenessOf({
  pid,
  boot = '',
  started = UNKNOWN_START,
}: Partial<ProcessIdentity> & { pid: number }): 'alive' | 'dead' | 'unknown' {
  if (!(pid > 0) || isEarlierBoot(boot) || !exists(pid)) return 'dead';
  const isSame = started === UNKNOWN_START ? undefined : isSameProcess(pid, started);
  if (isSame !== undefined) return isSame ? 'alive' : 'dead';
  // It may have ended while the system was being asked.
  return exists(pid) ? 'unknown' : 'dead';
}
