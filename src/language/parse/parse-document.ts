import { readJson } from './read-json.ts';
import { readYaml } from './read-yaml.ts';
import type { SourceDocument } from './source-document.ts';

export type Format = 'yaml' | 'json';

export function formatOf(file: string): Format | undefined {
  if (/\.ya?ml$/i.test(file)) return 'yaml';
  return /\.jsonc?$/i.test(file) ? 'json' : undefined;
}

/** A file that defines its workflow in code, and so has to be run to be read. */
export function isModule(file: string): boolean {
  return /(?<!\.d)\.m?[jt]s$/i.test(file);
}

export function parseDocument(text: string, format: Format): SourceDocument {
  return format === 'yaml' ? readYaml(text) : readJson(text);
}
