import { useReactFlow, ViewportPortal } from '@xyflow/react';
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { holdTyping } from '../held-typing.ts';
import { useCanvas } from '../store.ts';
import { useEditing } from './editing-state.ts';
import { focusBox } from './focus.ts';
import { rename } from './gestures.ts';

const close = (): void => useEditing.setState({ renaming: undefined });

/** A text box over a step's title. An id that is refused stays in it, to be corrected. */
export function RenameBox({ id }: { id: string }): ReactNode {
  const flow = useReactFlow();
  const box = useCanvas((state) => state.boxes.get(id));
  const settled = useRef(false);
  useEffect(() => box && (() => holdTyping(settled, box, undefined)), [box]);
  if (!box) return null;
  const { x, y } = flow.getNodesBounds([id]);

  async function finish(input: HTMLInputElement, to: string): Promise<void> {
    if (settled.current) return;
    settled.current = true;
    if (to === box!.name) {
      if (document.activeElement === input) focusBox(id);
      close();
    } else if ((await rename(box!, to)) || document.activeElement !== input) close();
    else settled.current = false;
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const { key, currentTarget: input } = event;
    if (event.nativeEvent.isComposing) return;
    if (key === 'Enter') void finish(input, input.value.trim());
    if (key === 'Escape') void finish(input, box!.name);
    // VS Code would undo the document, not the typing.
    if (/^[zy]$/i.test(key)) event.stopPropagation();
  }

  return (
    <ViewportPortal>
      <input
        autoFocus
        type="text"
        className="rename-box nodrag nopan nokey"
        data-kind={box.kind}
        style={{ transform: `translate(${x}px, ${y}px)` }}
        aria-label={`New id for ${box.name}`}
        spellCheck={false}
        defaultValue={box.name}
        onFocus={({ target }) => target.select()}
        onBlur={({ target }) => void finish(target, target.value.trim())}
        onChange={({ target: { value } }) => holdTyping(settled, box, value === box.name ? undefined : value)}
        onKeyDown={onKeyDown}
      />
    </ViewportPortal>
  );
}
