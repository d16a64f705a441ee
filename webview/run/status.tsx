import type { ReactNode } from 'react';
import { formatDuration } from '../../src/model/format.ts';
import type { StepStatus } from '../../src/model/run/events.ts';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { formatUsage, type Usage } from '../../src/model/run/usage.ts';
import { isUnverified } from '../../src/model/steps/loop.ts';
import { Icon } from '../controls.tsx';

/** A loop that was stopped by force has completed, and must not look like a success. */
type Look = StepStatus | 'unverified';

export const lookOf = (view: StepView): Look => (isUnverified(view) ? 'unverified' : view.status);

export const STATUSES: Record<Look, { label: string; icon: string }> = {
  pending: { label: 'Pending', icon: 'circle-large-outline' },
  running: { label: 'Running', icon: 'loading codicon-modifier-spin' },
  suspended: { label: 'Waiting', icon: 'debug-pause' },
  completed: { label: 'Completed', icon: 'pass-filled' },
  unverified: { label: 'Unverified', icon: 'unverified' },
  failed: { label: 'Failed', icon: 'error' },
  cancelled: { label: 'Cancelled', icon: 'circle-slash' },
  skipped: { label: 'Skipped', icon: 'debug-step-over' },
};

export function StatusIcon({ status }: { status: Look }): ReactNode {
  return (
    <span className="status" data-tone={status}>
      <Icon name={STATUSES[status].icon} label={STATUSES[status].label} />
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

export function durationOf({ startedAt, endedAt }: { startedAt: number; endedAt?: number }): string {
  return endedAt === undefined ? '' : formatDuration(endedAt - startedAt);
}
