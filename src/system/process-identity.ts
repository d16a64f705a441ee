import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { codeOf } from '../model/errors.ts';

/**
 * One process, told apart from any that gets its id later. On Linux `started` is its start in ticks since boot.
 * Elsewhere asking costs a process, so it is a time at which it was running: a later holder of the id starts after that.
 */
export type ProcessIdentity = { pid: number; boot: string; started: number };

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

/** A file of `/proc/<pid>`, or '' where the process is gone or is another user's. */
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
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync(program, args, { env, encoding: 'utf8', windowsHide: true }).output?.[1]?.trim() ?? '';
}

function readBootId(): string {
  if (process.platform === 'linux') return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  if (process.platform !== 'win32') return askSystem('/usr/sbin/sysctl', '-n', 'kern.bootsessionuuid');
  const key = String.raw`HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters`;
  return /0x\w+/.exec(askSystem('reg.exe', 'query', key, '/v', 'BootId'))?.[0] ?? '';
}

let boot: string | undefined;

/** Changes each time the machine starts. */
export function bootId(): string {
  return (boot ??= readBootId());
}

export function identify(pid: number): ProcessIdentity {
  const started = process.platform === 'linux' ? (linuxEntry(pid)?.started ?? -1) : Date.now();
  return { pid, boot: bootId(), started };
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** PowerShell is slow to start, and leases ask often. */
const windowsStarts = new LRUCache<number, string>({
  max: 100,
  ttl: 5000,
  memoMethod: (pid) =>
    askSystem('powershell.exe', '-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.ToString('o')`),
});

/** False for a process that has ended, even if nobody has reaped it or another process now has its id. */
export function isAlive({ pid, boot, started }: ProcessIdentity): boolean {
  if (boot !== bootId()) return false;
  if (process.platform === 'linux') {
    const entry = linuxEntry(pid);
    return entry?.started === started && !entry.zombie;
  }
  if (!exists(pid)) return false;
  if (process.platform === 'win32') return Date.parse(windowsStarts.memo(pid)) <= started;
  const [state = '', ...date] = askSystem('/bin/ps', '-o', 'stat=,lstart=', '-p', String(pid)).split(/\s+/);
  return !state.startsWith('Z') && Date.parse(`${date.join(' ')} UTC`) <= started;
}
