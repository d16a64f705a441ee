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
export function loadSdk<Name extends keyof Packages>(name: Name, home: string): Packages[Name] {
  for (const from of [join(home, 'package.json'), import.meta.url]) {
    const load = createRequire(from);
    try {
      load.resolve(`@temporalio/${name}`);
    } catch (error) {
      if (codeOf(error) === 'MODULE_NOT_FOUND') continue;
      throw error;
    }
    return load(`@temporalio/${name}`) as Packages[Name];
  }
  throw new BatonError(
    'no-temporal',
    `Running on Temporal needs its SDK. Add it with:\nnpm install --prefix "${home}" @temporalio/worker @temporalio/client @temporalio/envconfig`,
  );
}
