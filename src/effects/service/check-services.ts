import { connect } from 'node:net';
import type { ServiceEndings } from '../../model/run/service.ts';
import type { EffectHandler } from '../context.ts';
import { endService } from './end-service.ts';
import { endingOf, isHere, readRecord, recordFile } from './records.ts';

const INBOX_MS = 2000;

/** The step that follows may give the service a secret that the run has learnt since it started. */
function passOn(secrets: string[], path: string): Promise<unknown> {
  return new Promise((resolve) => {
    const socket = connect({ path, timeout: INBOX_MS });
    socket
      .on('timeout', () => socket.destroy())
      .on('error', resolve)
      .on('close', resolve);
    socket.resume().end(JSON.stringify(secrets));
  });
}

/** Says which of a run's services are gone, and clears up after those. With `stops`, it ends the others too. */
export const services: EffectHandler<'services'> = {
  async run({ keys, stops }, context) {
    const { host, runId } = context;
    const secrets = context.secrets();
    const endings: ServiceEndings = {};
    const look = async (key: string): Promise<void> => {
      const file = recordFile(host.dataDir, runId, key);
      const record = readRecord(file);
      const ending = endingOf(record);
      if (ending) endings[key] = ending;
      if (ending ?? stops) await endService(file, runId);
      else if (secrets.length > 0 && isHere(record!)) await passOn(secrets, record!.inbox);
    };
    // The last to start is the first to stop, since it may need the others.
    for (const key of keys.toReversed()) await look(key);
    return { endings };
  },
};
