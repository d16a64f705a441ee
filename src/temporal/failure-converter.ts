import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { aboutSdk } from './sdk.ts';

/**
 * The path of a module that sends an exception's message and stack through the codec. The SDK takes only a path, and the
 * module must name the SDK that is installed, so it is written on need.
 */
export async function failureConverterIn(home: string): Promise<string> {
  const source = `const { DefaultFailureConverter } = require(${JSON.stringify(aboutSdk(home).common)});
exports.failureConverter = new DefaultFailureConverter({ encodeCommonAttributes: true });
`;
  const folder = join(home, 'temporal-bundles');
  const file = join(folder, `failures-${createHash('sha256').update(source).digest('hex').slice(0, 20)}.cjs`);
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(file, source);
  return file;
}
