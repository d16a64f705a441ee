import { existsSync, readFileSync } from 'node:fs';
import { parse, type ParseError } from 'jsonc-parser';
import { BatonError } from '../../../model/errors.ts';
import { settingsFiles } from '../common/config.ts';

/** OpenCode 2 ignores a file that it cannot parse, and agents would then work without its permissions. */
export function checkSettings(directory: string, env: NodeJS.ProcessEnv): void {
  for (const file of settingsFiles(directory, env).filter((name) => existsSync(name))) {
    const text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
    const faults: ParseError[] = [];
    parse(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
    if (!faults[0]) continue;
    const line = text.slice(0, faults[0].offset).split('\n').length;
    throw new BatonError(
      'opencode-config',
      `OpenCode's configuration is not valid in ${file}: correct the JSON at line ${line}.`,
    );
  }
}
