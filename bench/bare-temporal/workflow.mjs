import { proxyActivities } from '@temporalio/workflow';

export async function chain(length, path, allowEagerDispatch) {
  const { read } = proxyActivities({ startToCloseTimeout: '1 minute', allowEagerDispatch });
  for (let done = 0; done < length; done++) await read(path);
}
