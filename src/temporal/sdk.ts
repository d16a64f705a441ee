import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Activity from '@temporalio/activity';
import type * as Client from '@temporalio/client';
import type * as EnvConfig from '@temporalio/envconfig';
import type * as Worker from '@temporalio/worker';
import { BatonError, codeOf } from '../model/errors.ts';

interface Packages {
  activity: typeof Activity;
  client: typeof Client;
  envconfig: typeof EnvConfig;
  worker: typeof Worker;
}

/** The SDK is large, so it is no part of Baton. It is looked for in Baton's home, and then beside Baton. */
function loaderOf(name: keyof Packages, home: string): NodeJS.Require {
  for (const from of [join(home, 'package.json'), import.meta.url]) {
    const load = createRequire(from);
    try {
      load.resolve(`@temporalio/${name}`);
    } catch (error) {
      if (codeOf(error) === 'MODULE_NOT_FOUND') continue;
      throw error;
    }
    return load;
  }
  throw new BatonError(
    'no-temporal',
    `Running on Temporal needs its SDK. Add it with:\nnpm install --prefix "${home}" @temporalio/worker @temporalio/client @temporalio/envconfig`,
  );
}

export function loadSdk<Name extends keyof Packages>(name: Name, home: string): Packages[Name] {
  return loaderOf(name, home)(`@temporalio/${name}`) as Packages[Name];
}

/** The worker package's version, the folders in which it finds the rest of the SDK, and the entry of the common part. */
export function aboutSdk(home: string): { version: string; folders: string[]; common: string } {
  const load = loaderOf('worker', home);
  const manifest = load.resolve('@temporalio/worker/package.json');
  const { version } = load(manifest) as { version: string };
  const { resolve } = createRequire(manifest);
  return { version, folders: resolve.paths('@temporalio/workflow')!, common: resolve('@temporalio/common') };
}
