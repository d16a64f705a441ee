import type { ReactNode } from 'react';
import type { ServiceState } from '../../../src/model/run/service.ts';
import { serviceWords } from '../../../src/views/labels.ts';
import { Icon } from '../../controls.tsx';
import './run-services.css';

interface Props {
  /** By their steps' labels. */
  services: Record<string, ServiceState>;
  open: (url: string) => void;
}

/** What a person may be asked to look at: a way to each service that serves, and word of each that does not. */
export function RunServices({ services, open }: Props): ReactNode {
  const listed = Object.entries(services).filter(([, { status }]) => status !== 'stopped');
  if (listed.length === 0) return null;
  return (
    <div className="run-services" role="group" aria-label="Services">
      {listed.map(([label, service]) => {
        const { status, url, error } = service;
        return (
          <div key={label} title={error}>
            <Icon name={status === 'serving' ? 'radio-tower' : status === 'died' ? 'error' : 'warning'} />
            <span>
              {label}:{' '}
              {status === 'serving' && url ? (
                <button aria-label={`Open ${url}`} onClick={({ detail }) => detail < 2 && open(url)}>
                  {url}
                </button>
              ) : (
                serviceWords(service)
              )}
            </span>
          </div>
        );
      })}
    </div>
  );
}
