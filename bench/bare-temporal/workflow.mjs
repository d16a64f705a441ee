import { proxyActivities } from '@temporalio/workflow';

const { read } = proxyActivities({ startToCloseTimeout: '1 minute' });

export async function chain(length, path) {
  for (let done = 0; done < length; done++) await read(path);
}
