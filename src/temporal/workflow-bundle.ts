import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { aboutSdk, loadSdk } from './sdk.ts';

/**
 * The SDK takes a stack trace for every promise, which would be most of what a wide run costs. It freezes `Error`
 * before a workflow's own code runs.
 */
const NO_STACKS = 'Error.stackTraceLimit = 0;';

/** Baton's workflow, joined with the SDK that is installed. That takes seconds, so the result is kept in `home`. */
export async function workflowBundleIn(home: string, failureConverterPath: string): Promise<{ codePath: string }> {
  const workflowsPath = createRequire(import.meta.url).resolve('#temporal-workflow');
  const { version, folders } = aboutSdk(home);
  const digest = createHash('sha256')
    .update(NO_STACKS + basename(failureConverterPath))
    .update(await readFile(workflowsPath));
  const folder = join(home, 'temporal-bundles');
  const codePath = join(folder, `${version}-${digest.digest('hex').slice(0, 20)}.js`);
  if (existsSync(codePath)) return { codePath };
  const { bundleWorkflowCode, DefaultLogger } = loadSdk('worker', home);
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    failureConverterPath,
    logger: new DefaultLogger('ERROR'),
    // The SDK need not lie above Baton's own files.
    webpackConfigHook: (config) => ({
      ...config,
      resolve: { ...config.resolve, modules: ['node_modules', ...folders] },
    }),
  });
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(codePath, code.replace(/^(?=\/\/# sourceMappingURL=data:)/m, `${NO_STACKS}\n`));
  return { codePath };
}
