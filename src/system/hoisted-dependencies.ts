import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from './paths.ts';

const NEEDED = ['dependencies', 'optionalDependencies', 'peerDependencies'];
const PACKAGE_NAME = /^(@[\w.~-]+\/)?[\w~-][\w.~-]*$/;
const INSTALLED = /[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+$/;

function namesNeededBy(folder: string): string[] {
  try {
    const text = readFileSync(join(folder, 'package.json'), 'utf8').replace(/^\uFEFF/, '');
    const manifest = JSON.parse(text) as Record<string, object | undefined>;
    const names = new Set(NEEDED.flatMap((field) => Object.keys(manifest[field] ?? {})));
    return [...names].filter((name) => PACKAGE_NAME.test(name));
  } catch {
    return [];
  }
}

function findPackage(name: string, folder: string): string | undefined {
  const path = join(folder, 'node_modules', name);
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : findPackage(name, dirname(folder));
}

/** What a package within `top` depends on and Node finds only above `top`, so that a copy of `top` would lack it. */
export function hoistedDependencies(folder: string, top: string): { name: string; path: string }[] {
  if (folder !== top && !INSTALLED.test(folder)) return [];
  return namesNeededBy(folder).flatMap((name) => {
    const path = findPackage(name, folder);
    return path && !isInside(top, path) ? { name, path } : [];
  });
}
