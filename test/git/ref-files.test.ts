import { join } from 'node:path';
import { expect, test } from 'vitest';
import { currentBranch, headOf, tipOf } from '../../src/git/repository.ts';
import { plainRepository } from './repository.ts';

test('refs that are read from their files are what git says, loose, packed, symbolic, detached or gone', async () => {
  const repo = plainRepository();
  const linked = join(repo.base, 'linked');
  repo.git('worktree', 'add', '-qb', 'fix/1.2', linked);
  const names = ['main', 'fix/1.2', 'fix', '1.2', 'alias', 'größe', 'main/x', '../HEAD', 'main~1', 'main.lock'];
  const moves = [
    () => repo.git('branch', 'größe'),
    () => repo.git('pack-refs', '--all'),
    () => repo.commit(),
    () => (
      repo.git('symbolic-ref', 'refs/heads/alias', 'refs/heads/main'),
      repo.write('.git/refs/heads/main.lock', '')
    ),
    () => repo.git('symbolic-ref', 'HEAD', 'refs/heads/alias'),
    () => (repo.gitIn(linked, 'checkout', '-q', '--detach'), repo.git('branch', '-qD', 'fix/1.2')),
  ];
  for (const move of moves) {
    move();
    const listed = repo.git('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads').split('\n');
    const tips = new Map(listed.map((line) => line.split(' ')));
    for (const dir of [repo.root, linked]) {
      const place = { dir, env: repo.env };
      expect(await headOf(place)).toBe(repo.gitIn(dir, 'rev-parse', 'HEAD'));
      expect(await currentBranch(place)).toBe(repo.gitIn(dir, 'branch', '--show-current') || undefined);
      expect(await Promise.all(names.map((name) => tipOf(place, name)))).toEqual(names.map((name) => tips.get(name)));
    }
  }
});
