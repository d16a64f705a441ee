import type { ReactNode } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import { Button } from '../controls.tsx';
import { useCanvas } from '../store.ts';
import { repairsOf, usePins } from './rerun.ts';
import { useRun } from './run-store.ts';

export function RepairButtons({ box }: { box: Box }): ReactNode {
  // `repairsOf` reads these.
  useRun();
  usePins();
  useCanvas((state) => state.past);
  return repairsOf(box).map(({ label, icon, run }) => (
    <Button key={label} look="icon" icon={icon} label={label} onClick={run} />
  ));
}
