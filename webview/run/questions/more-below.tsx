import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Button } from '../../controls.tsx';

/** How much of what is in view is still there after a turn of the page. */
const OVERLAP = 0.25;

/**
 * Stands last in a box that scrolls, and says so while the box's end is out of sight. A scroll bar may be hidden or
 * overlooked, and a command that is cut between two lines looks whole.
 */
export function MoreBelow(): ReactNode {
  const end = useRef<HTMLDivElement>(null);
  const [hasMore, setHasMore] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setHasMore(!entries.at(-1)!.isIntersecting), {
      root: end.current!.parentElement,
      rootMargin: '0px 0px 4px',
    });
    observer.observe(end.current!);
    return () => observer.disconnect();
  }, []);

  function turnPage(): void {
    const box = end.current!.parentElement!;
    // The button goes at the end, and would take the focus with it.
    box.focus({ preventScroll: true });
    box.scrollBy({ top: box.clientHeight * (1 - OVERLAP) });
  }

  return (
    <>
      <div className="more-below">{hasMore && <Button icon="arrow-down" label="More below" onClick={turnPage} />}</div>
      <div ref={end} />
    </>
  );
}
