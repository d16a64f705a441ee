import { askGit, type Place } from './git.ts';

const CHECKOUT = /^HEAD@\{(\d+)\} checkout: moving from (\S+) to \S+$/;

/**
 * How the branch has changed since a time, going by the reflog. That counts whole seconds, so a switch within the
 * same second is taken to have come before.
 */
export async function branchMoveSince(place: Place, time: number): Promise<{ from?: string; to?: string } | undefined> {
  const asked = [
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--date=unix',
    '--format=%gd %gs',
    '-1000',
    'HEAD',
    '--',
  ];
  const switches = ((await askGit(place, asked)) ?? '').split('\n').map((line) => CHECKOUT.exec(line));
  const left = switches.findLast((match) => match && Number(match[1]) * 1000 > time)?.[2];
  if (left === undefined) return undefined;
  const from = /^[\da-f]{40,}$/.test(left) ? undefined : left;
  const to = (await askGit(place, ['branch', '--show-current'])) || undefined;
  return from === to ? undefined : { from, to };
}
