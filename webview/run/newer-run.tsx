import type { ReactNode } from 'react';
import { statusOfRun, statusWords } from '../../src/views/labels.ts';
import { Button, Icon } from '../controls.tsx';
import { follow } from './follow.ts';
import { useRun } from './run-store.ts';

/** Offers a run that started while the person was busy with another. */
export function NewerRunBanner(): ReactNode {
  const newer = useRun(({ runs, offered }) => runs.find(({ runId }) => runId === offered));
  if (!newer) return null;
  const time = new Date(newer.startedAt).toLocaleTimeString();
  return (
    <div className="banner newer">
      <Icon name="info" />
      <p>
        {[`A newer run started at ${time}`, newer.title, statusWords[statusOfRun(newer)]].filter(Boolean).join(' · ')}
      </p>
      <Button label="Show the newer run" once onClick={() => follow(newer.runId)} />
      <Button
        look="icon"
        icon="close"
        label="Stay on this run"
        onClick={() => useRun.setState({ offered: undefined })}
      />
    </div>
  );
}
