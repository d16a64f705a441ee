import { CARD, isRepeat, type Box, type Point } from './diagram.ts';

const PADDING = 24;
const LANE_HEADER = 24;
/** As in holders.css. */
export const ARM = { header: 48, padding: 16, gap: 16 };
/** The way back runs `track` from a repeat's sides and `floor` above its foot, where its label is. */
export const REPEAT = { padding: 44, track: 16, floor: 36 };

/** The room that a box keeps around those that it holds, as it is drawn: at its left and top, and at its right and foot. */
export function marginsOf(box: Box): { before: Point; after: Point } {
  const [side, head, foot] = isRepeat(box)
    ? [REPEAT.padding, CARD.height + REPEAT.padding, REPEAT.floor + PADDING]
    : box.kind === 'arm'
      ? [ARM.padding, ARM.header + ARM.padding, ARM.padding]
      : [PADDING, (box.kind === 'lane' ? LANE_HEADER : CARD.height) + PADDING, PADDING];
  return { before: { x: side, y: head }, after: { x: side, y: foot } };
}
