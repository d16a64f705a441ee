import type { ReactNode } from 'react';
import type { StepStatus } from '../../src/model/events.ts';
import { Icon } from '../controls.tsx';

export const STATUSES: Record<StepStatus, { label: string; icon: string }> = {
  pending: { label: 'Pending', icon: 'circle-large-outline' },
  running: { label: 'Running', icon: 'loading codicon-modifier-spin' },
  suspended: { label: 'Waiting', icon: 'debug-pause' },
  completed: { label: 'Completed', icon: 'pass-filled' },
  failed: { label: 'Failed', icon: 'error' },
  cancelled: { label: 'Cancelled', icon: 'circle-slash' },
  skipped: { label: 'Skipped', icon: 'debug-step-over' },
};

export function StatusIcon({ status }: { status: StepStatus }): ReactNode {
  return (
    <span className="status" data-tone={status}>
      <Icon name={STATUSES[status].icon} label={STATUSES[status].label} />
    </span>
  );
}

export function durationOf({ startedAt, endedAt }: { startedAt: number; endedAt?: number }): string {
  if (endedAt === undefined) return '';
  const ms = endedAt - startedAt;
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 3_600_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}
