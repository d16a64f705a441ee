import type { ReactNode } from 'react';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { formatUsage, type Usage } from '../../src/model/run/usage.ts';
import { failuresMark, statusWords, type ShownStatus } from '../../src/views/labels.ts';
import { Icon } from '../controls.tsx';

const ICONS: Record<ShownStatus, string> = {
  pending: 'circle-large-outline',
  running: 'loading codicon-modifier-spin',
  suspended: 'debug-pause',
  held: 'watch',
  cancelling: 'loading codicon-modifier-spin',
  completed: 'pass-filled',
  partial: 'warning',
  unverified: 'unverified',
  failed: 'error',
  cancelled: 'circle-slash',
  skipped: 'debug-step-over',
};

export function StatusIcon({ status }: { status: ShownStatus }): ReactNode {
  return (
    <span className="status" data-tone={status}>
      <Icon name={ICONS[status]} label={statusWords[status]} />
    </span>
  );
}

export function Failures({ failures }: { failures?: number }): ReactNode {
  if (!failures) return null;
  return (
    <span className="tag partial" title={`It ${failuresMark({ failures }, 'full')}`}>
      {failuresMark({ failures })}
    </span>
  );
}

export function WentOn(): ReactNode {
  return (
    <span className="tag partial" title="It failed, and the run went on">
      went on
    </span>
  );
}

/** Marks a step that completed with a no. */
export function Shortfall({ view: { detail } }: { view: StepView }): ReactNode {
  if (detail?.rejected) return <span className="tag partial">rejected</span>;
  if (!detail?.unmet) return null;
  return (
    <span className="tag partial" title='It stopped repeating before "until" held'>
      not met
    </span>
  );
}

/** The cost, or the tokens where there is none. */
export function Spent({ usage }: { usage: Usage }): ReactNode {
  const words = formatUsage(usage.cost > 0 ? { ...usage, tokens: 0 } : usage);
  return (
    words && (
      <span className="usage" title={formatUsage(usage)}>
        {words}
      </span>
    )
  );
}
