import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import {
  askSystem,
  linuxEntry,
  livenessOf,
  readProcFile,
  type ProcessEntry,
  type ProcessIdentity,
} from './process-identity.ts';

/** A process that was started `detached`, so that it leads a group, and all that descends from it. */
export interface ProcessTree {
  leader?: ProcessIdentity;
  /** The name of a variable that only this tree has in its environment. On Linux it finds those that left the group. */
  marker?: string;
  /** The leader is a child of this process and was running a moment ago, so its id cannot have been reused. */
  ours?: boolean;
}

const GRACE_MS = 2000;
/** A process that is stuck in the kernel, or is another user's, outlasts even SIGKILL. */
const GIVE_UP_MS = GRACE_MS + 3000;

function listProcesses(): ProcessEntry[] {
  if (process.platform === 'linux')
    return readdirSync('/proc').flatMap((name) => (/^\d/.test(name) && linuxEntry(Number(name))) || []);
  return askSystem('/bin/ps', '-axo', 'pid=,ppid=,pgid=,stat=')
    .split('\n')
    .map((line) => {
      const [pid, parent, group, state = ''] = line.trim().split(/\s+/);
      const zombie = state.startsWith('Z');
      return { pid: Number(pid), parent: Number(parent), group: Number(group), session: 0, started: 0, zombie };
    });
}

const nameOf = ({ pid, started }: ProcessEntry): string => `${pid}@${started}`;

/** `known` holds members seen before, which may since have lost the parent that tied them to the tree. */
function membersOf({ leader, marker }: ProcessTree, ownsGroup: boolean, known: Set<string>): ProcessEntry[] {
  const running = listProcesses().filter(({ pid, zombie }) => !zombie && pid !== process.pid);
  const inGroup = ({ group, session }: ProcessEntry): boolean => group === leader?.pid || session === leader?.pid;
  const marked = ({ pid }: ProcessEntry): boolean =>
    marker !== undefined && `\0${readProcFile(pid, 'environ')}`.includes(`\0${marker}=`);

  const members = new Set(running.filter((entry) => known.has(nameOf(entry)) || marked(entry)));
  if (ownsGroup || [...members].some(inGroup)) for (const entry of running.filter(inGroup)) members.add(entry);
  for (const { pid } of members) for (const entry of running) if (entry.parent === pid) members.add(entry);
  return [...members];
}

export function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself since it was listed, or is not ours to end.
  }
}

/** Sends the tree SIGTERM, and SIGKILL to what outlasts that, and returns when they are gone. */
export async function endTree(tree: ProcessTree): Promise<void> {
  const { leader } = tree;
  const ownsGroup = leader !== undefined && (tree.ours === true || livenessOf(leader) === 'alive');
  if (process.platform === 'win32') {
    if (ownsGroup) askSystem('taskkill.exe', '/PID', String(leader.pid), '/T', '/F');
    return;
  }
  const known = new Set<string>();
  const began = performance.now();
  for (let round = 0; performance.now() - began < GIVE_UP_MS || round < 3; round++) {
    const members = membersOf(tree, ownsGroup, known);
    if (members.length === 0) return;
    const overdue = performance.now() - began > GRACE_MS;
    for (const member of members) known.add(nameOf(member));
    // Only the first round sends SIGTERM: what starts later is the tree's own cleanup.
    if (overdue || round === 0) {
      // The group gets one signal, so that no shell in it sees its child end and goes on to its next command.
      const targets = members.map(({ pid, group }) => (group === leader?.pid ? -group : pid));
      for (const target of new Set(targets)) send(target, overdue ? 'SIGKILL' : 'SIGTERM');
    }
    await delay(Math.min(10 * 2 ** round, 200));
  }
}
