import './styles/editing.css';
import { useEffect, type ReactNode } from 'react';
import { listenForDoubleClicks } from './graph/double-click.ts';
import { useEditing } from './graph/editing-state.ts';
import { keepFocus } from './graph/focus.ts';
import { listenForKeys } from './graph/keys.ts';
import { Palette } from './palette.tsx';
import { Picker } from './picker.tsx';
import { useCanvas } from './store.ts';

const close = (): void => useEditing.setState({ asking: undefined });

function DropHint(): ReactNode {
  const dropping = useEditing((state) => state.dropping);
  if (!dropping) return null;
  return (
    <div className="ghost drop-hint" role="status" style={{ left: dropping.at.x, top: dropping.at.y }}>
      {dropping.words}
    </div>
  );
}

/** The keys, and the lists that open over the canvas. They work before the graph has its first step. */
export function Editing(): ReactNode {
  const adding = useCanvas((state) => state.adding);
  const asking = useEditing((state) => state.asking);
  const said = useEditing((state) => state.said);
  useEffect(listenForKeys, []);
  useEffect(listenForDoubleClicks, []);
  useEffect(keepFocus, []);
  return (
    <>
      {adding && <Palette place={adding} />}
      {asking && <Picker key={asking.prompt} {...asking} close={close} />}
      <DropHint />
      <div className="spoken" aria-live="polite">
        {said}
      </div>
    </>
  );
}
