import { useState, type ReactNode } from 'react';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { Button } from '../controls.tsx';
import { roundOnShow, runTree, showRound } from './follow.ts';
import { useRun } from './run-store.ts';

/** Which round of a repeat its steps show. The number is typed, since a list of thousands would be of no use. */
export function RoundPicker({ view: { key }, name }: { view: StepView; name: string }): ReactNode {
  const round = useRun(() => roundOnShow(key));
  const latest = useRun(() => runTree().latestRound(key));
  const [typed, setTyped] = useState<string>();
  function show(next: number, text?: string): void {
    setTyped(text);
    if (next >= 1 && next <= latest) showRound(key, next);
  }
  return (
    <div
      className="round-picker nodrag nopan nokey"
      role="group"
      aria-label={`Rounds of ${name}`}
      onClick={(event) => event.stopPropagation()}
    >
      <Button
        look="icon"
        icon="chevron-left"
        label="Earlier round"
        disabled={round <= 1}
        onClick={() => show(round - 1)}
      />
      <label>
        Round
        <input
          type="text"
          inputMode="numeric"
          style={{ width: `calc(${String(latest).length}ch + 12px)` }}
          value={typed ?? round}
          onFocus={({ target }) => target.select()}
          onChange={({ target: { value } }) => /^\d*$/.test(value) && show(Math.min(Number(value), latest), value)}
          onBlur={() => setTyped(undefined)}
          onKeyDown={({ key }) => {
            const by = { ArrowUp: 1, ArrowDown: -1, Enter: 0 }[key];
            if (by !== undefined) show(round + by);
          }}
        />
      </label>
      <span>of {latest.toLocaleString('en')}</span>
      <Button
        look="icon"
        icon="chevron-right"
        label="Later round"
        disabled={round >= latest}
        onClick={() => show(round + 1)}
      />
    </div>
  );
}
