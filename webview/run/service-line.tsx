import type { ReactNode } from 'react';
import type { ServiceState } from '../../src/model/run/service.ts';
import { serviceWords } from '../../src/views/labels.ts';
import { host } from '../host.ts';
import { notify } from '../store.ts';

const TAGS = { serving: 'serving', died: 'died', lost: 'down', stopped: 'stopped' };

/** What has become of a step's service, which goes on after the step has completed. */
export function ServiceTag({ service }: { service: ServiceState }): ReactNode {
  return (
    <span className={`tag service ${service.status}`} title={serviceWords(service)}>
      {TAGS[service.status]}
    </span>
  );
}

export function Starting(): ReactNode {
  return (
    <span className="tag" title="The run goes on once it is ready">
      not ready
    </span>
  );
}

export const hasAddress = (service: ServiceState | undefined): service is ServiceState =>
  service?.status === 'serving' && !!(service.url ?? service.port);

/** Where a service serves. A port alone is no link, since it may speak anything. */
export function Address({ service: { url, port } }: { service: ServiceState }): ReactNode {
  if (!url) return <span className="card-line">port {port}</span>;
  return (
    <button
      className="card-line address nodrag nopan nokey"
      aria-label={`Open ${url}`}
      title={`Open ${url}`}
      onClick={(event) => {
        event.stopPropagation();
        if (event.detail < 2) host.openLink(url).catch(notify);
      }}
    >
      {url.replace(/^https?:\/\/|\/$/gi, '')}
    </button>
  );
}
