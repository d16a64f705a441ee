import { useLayoutEffect, useRef, useState, type RefObject } from 'react';
import { isRead } from '../../../src/views/reading-time.ts';

/** No event says that an element has moved. */
const LOOK_MS = 100;

const lookers = new Set<() => void>();
/** A card that goes may leave the page scrolled so that another stands where it stood, so all count as moved. */
let departures = 0;
let frame = 0;

/** Cards that come or go together share one look. */
function lookSoon(): void {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => lookers.forEach((look) => look()));
}

/** Scrolling is the person's own doing, and does not change this. */
function placeOf(element: Element | null): string {
  const { x = 0, y = 0 } = element?.getBoundingClientRect() ?? {};
  let scrolled = 0;
  for (let parent = element?.parentElement; parent; parent = parent.parentElement) scrolled += parent.scrollTop;
  return `${departures} ${Math.round(x)} ${Math.round(y + scrolled)}`;
}

/** Whether an element has stood still for long enough to be read. `isSteady` looks again at that moment. */
export function useSteady(element: RefObject<Element | null>): { steady: boolean; isSteady: () => boolean } {
  const [steady, setSteady] = useState(false);
  const look = useRef((): boolean => false);
  useLayoutEffect(() => {
    let seen = { place: '', at: 0 };
    const isSteady = (): boolean => {
      const place = placeOf(element.current);
      if (place !== seen.place) seen = { place, at: performance.now() };
      setSteady(isRead(seen.at));
      return isRead(seen.at);
    };
    look.current = isSteady;
    lookers.add(isSteady);
    lookSoon();
    const timer = setInterval(isSteady, LOOK_MS);
    return () => {
      clearInterval(timer);
      lookers.delete(isSteady);
      departures++;
      lookSoon();
    };
  }, [element]);
  return { steady, isSteady: () => look.current() };
}
