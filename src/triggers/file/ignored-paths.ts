import { join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { textOf } from './disk.ts';

/** The parts of a workspace that fire no trigger, whatever its patterns say. Paths are from the workspace. */
export class IgnoredPaths {
  private readonly root: string;
  private readonly generated: string[];
  private readonly rules = new Map<string, Ignore>();

  constructor(root: string, generated: string[]) {
    this.root = root;
    this.generated = generated;
  }

  /** A `.gitignore` has changed. */
  forget(): void {
    this.rules.clear();
  }

  /** Checks only the last segment, which is enough in a walk down from the root. */
  ignoresEntry(path: string, isFolder: boolean): boolean {
    const name = posix.basename(path);
    if (name === '.git' || name === 'node_modules' || this.generated.includes(join(this.root, path))) return true;
    return isFolder && (this.isGitIgnored(path) || this.isWorktree(path));
  }

  ignores(path: string, isFolder: boolean): boolean {
    return (
      path !== '' && path !== '.' && (this.ignoresEntry(path, isFolder) || this.ignores(posix.dirname(path), true))
    );
  }

  private isWorktree(folder: string): boolean {
    return /[\\/]worktrees[\\/][^\\/]+$/.test(textOf(join(this.root, folder, '.git')));
  }

  /** The nearest `.gitignore` that matches a folder decides. */
  private isGitIgnored(folder: string): boolean {
    const names = folder.split('/');
    for (let depth = names.length - 1; depth >= 0; depth--) {
      const rules = this.rulesIn(names.slice(0, depth).join('/'));
      const { ignored, unignored } = rules.test(`${names.slice(depth).join('/')}/`);
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  private rulesIn(folder: string): Ignore {
    const rules =
      this.rules.get(folder) ?? ignore({ allowRelativePaths: true }).add(textOf(join(this.root, folder, '.gitignore')));
    this.rules.set(folder, rules);
    return rules;
  }
}
