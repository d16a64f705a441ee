import { useEffect, useState, type ReactNode } from 'react';
import type { Point } from '../src/diagram/diagram.ts';
import { stepTypes, type StepType } from '../src/model/steps/registry.ts';
import { dropAt } from './graph/drop.ts';
import type { Choice } from './graph/editing-state.ts';
import { addStep } from './graph/gestures.ts';
import { choiceOfType } from './graph/questions.tsx';
import { Picker } from './picker.tsx';
import { useCanvas, type Place } from './store.ts';

const DRAG_THRESHOLD = 5;

const close = (): void => useCanvas.setState({ adding: undefined });

function promptFor({ on, after, container, list }: Place): string {
  if (on) return `Add a step between ${on.from} and ${on.to}`;
  if (after) return after.length > 0 ? `Add a step after ${after.join(', ')}` : 'Add a step that starts at once';
  if (container) return `Add a step inside ${container}`;
  if (list[0] === 'steps') return 'Add a step at the end';
  if (list[0] === 'onWait') return 'Add a step that runs when a person is waited for';
  return list[0] === 'finally' ? 'Add a step that always runs last' : 'Add a step that runs on failure';
}

type Grab = { choice: Choice; from: Point };

/** Follows the pointer once it has moved. It is not a native drag, during which VS Code may cover a webview. */
function useDrag(grab: Grab | undefined, setGrab: (grab: undefined) => void): (Point & { place?: Place }) | undefined {
  const [drag, setDrag] = useState<Point & { place?: Place }>();
  useEffect(() => {
    if (!grab) return;
    const stop = new AbortController();
    let dragging = false;
    let drop: ReturnType<typeof dropAt>;
    const onMove = ({ clientX: x, clientY: y }: PointerEvent): void => {
      dragging ||= Math.hypot(x - grab.from.x, y - grab.from.y) > DRAG_THRESHOLD;
      if (!dragging) return;
      drop?.element?.removeAttribute('data-drop');
      drop = dropAt({ x, y });
      drop?.element?.setAttribute('data-drop', '');
      setDrag({ x, y, place: drop?.place });
    };
    const onUp = (): void => {
      if (drop) void addStep(grab.choice.id as StepType, drop.place);
      else if (dragging) close();
      else setGrab(undefined);
    };
    addEventListener('pointermove', onMove, stop);
    addEventListener('pointerup', onUp, stop);
    return () => {
      stop.abort();
      drop?.element?.removeAttribute('data-drop');
    };
  }, [grab, setGrab]);
  return drag;
}

/** The searchable list of step types. */
export function Palette({ place }: { place: Place }): ReactNode {
  const [grab, setGrab] = useState<Grab>();
  const drag = useDrag(grab, setGrab);
  const choices = stepTypes.map((type) => choiceOfType(type, () => void addStep(type, place)));
  return (
    <>
      <Picker
        prompt={promptFor(place)}
        searchLabel="Search step types"
        hint="Choose one, or drag it onto the canvas, a step or a connection."
        choices={choices}
        aside={!!drag}
        onGrab={(choice, { button, clientX: x, clientY: y }) => button === 0 && setGrab({ choice, from: { x, y } })}
        close={close}
      />
      {grab && drag && (
        <div className="ghost" style={{ left: drag.x, top: drag.y }}>
          {grab.choice.icon}
          <div>
            <strong>{grab.choice.label}</strong>
            <div className="card-line">{drag.place ? promptFor(drag.place) : 'Let go to cancel'}</div>
          </div>
        </div>
      )}
    </>
  );
}
