import {
  CARD,
  holdsBoxes,
  isRepeat,
  type Box,
  type Diagram,
  type Link,
  type Point,
} from '../../src/diagram/diagram.ts';
import { flowsRight, portsOf } from '../../src/diagram/direction.ts';
import { ARM, REPEAT } from '../../src/diagram/holders.ts';
import { STEP_DETAIL, LOOP } from '../../src/diagram/step-detail.ts';
import { arrowAt } from '../../src/diagram/way-back.ts';
import { isObject } from '../../src/model/json.ts';
import type { StepRecord } from '../../src/model/steps/record.ts';
import { describeStep, recordOf } from '../../src/model/steps/registry.ts';
import { wayBackWords } from '../../src/views/flow-words.ts';
import { phasesOf } from '../../src/views/phases.ts';
import { LANE_TITLES } from '../graph/flow-elements.ts';
import { linkPath } from '../graph/link-path.ts';

const MARGIN = 32;
const INSET = 28;
const [INK, MUTED, LINE, WIRE] = ['#1f2328', '#59636e', '#c8ced6', '#818b98'];
const HUES: Record<StepRecord['colour'], string> = {
  blue: '#0969da',
  green: '#1a7f37',
  orange: '#bc4c00',
  purple: '#8250df',
  red: '#cf222e',
  yellow: '#9a6700',
  grey: MUTED,
};

/** XML has no way to write control characters or half a surrogate pair. */
function escaped(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ').replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** The reader's font is unknown, so widths are estimates, in ems. */
function emsOf(letter: string): number {
  if (/[ijlt.,:;'|!() -]/.test(letter)) return 0.36;
  return /[mwMW@%\u2E80-\u{10FFFF}]/u.test(letter) ? 1 : /\p{Lu}/u.test(letter) ? 0.72 : 0.6;
}

function fitted(text: string, ems: number): string {
  let used = 0;
  const kept = [...text].filter((letter) => (used += emsOf(letter)) <= ems).join('');
  return escaped(kept === text ? text : `${kept.trimEnd()}…`);
}

function captionsOf({ kind, fields, caption }: Box): { type: string; line: string; hue: string } {
  if (kind === 'start') {
    const inputs = Object.keys(isObject(fields.inputs) ? fields.inputs : {}).join(', ');
    return { type: '', line: inputs && `Inputs: ${inputs}`, hue: HUES.blue };
  }
  if (kind === 'arm') return { type: '', line: caption!, hue: WIRE };
  const record = recordOf(fields);
  return {
    type: record?.label ?? '',
    line: fields.type === 'script' ? '' : describeStep(fields),
    hue: HUES[record?.colour ?? 'grey'],
  };
}

function frameOf({ kind, width, height }: Box): string {
  const fill = kind === 'lane' || kind === 'container' ? '#f6f8fa' : '#fff';
  const dashes = kind === 'lane' ? ' stroke-dasharray="4 4"' : '';
  const radius = kind === 'start' ? CARD.height / 2 : 10;
  return `<rect width="${width}" height="${height}" rx="${radius}" fill="${fill}" stroke="${LINE}"${dashes}/>`;
}

function labelsOf(box: Box): string {
  if (box.kind === 'lane')
    return `<text x="16" y="25" font-size="12" font-weight="600" fill="${MUTED}">${LANE_TITLES[box.name]}</text>`;
  const { type, line, hue } = captionsOf(box);
  const room = box.width - INSET - 20;
  const middle =
    box.kind === 'arm' ? ARM.header / 2 : (box.port ?? (box.kind === 'start' ? box.height : CARD.height) / 2);
  const y = middle + (line ? -4 : 4);
  return [
    `<title>${escaped(`${box.name} ${line}`.trim())}</title>`,
    `<circle cx="16" cy="${middle}" r="4" fill="${hue}"/>`,
    `<text x="${INSET}" y="${y}" font-size="13" font-weight="600" fill="${INK}">${fitted(box.name, (room - type.length * 7) / 14)}</text>`,
    `<text x="${box.width - 12}" y="${y}" font-size="11" text-anchor="end" fill="${hue}">${type}</text>`,
    `<text x="${INSET}" y="${middle + 14}" font-size="12" fill="${MUTED}">${fitted(line, room / 12)}</text>`,
  ].join('');
}

function phasesDrawn({ fields, width }: Box): string {
  const { padding, gap, head, row } = STEP_DETAIL;
  const room = (width - 2 * INSET) / 12;
  if (fields.type === 'loop')
    return phasesOf([], fields.phases)
      .map(
        ({ title }, index) =>
          `<text x="${INSET}" y="${CARD.height + LOOP.head + index * LOOP.row}" font-size="12" fill="${INK}">${fitted(title, room)}</text>`,
      )
      .join('');
  const drawn = phasesOf([], fields.type === 'script' && fields.phases).map(({ title, detail = '' }, index) => {
    const y = CARD.height + padding + index * (head + row + gap);
    return [
      `<rect x="${padding}" y="${y}" width="${width - 2 * padding}" height="${head + row}" rx="8" fill="#f6f8fa"/>`,
      `<text x="${INSET}" y="${y + head}" font-size="12" font-weight="600" fill="${INK}">${fitted(title, room)}</text>`,
      `<text x="${INSET}" y="${y + head + 20}" font-size="12" fill="${MUTED}">${fitted(detail, room)}</text>`,
    ].join('');
  });
  return drawn.join('');
}

function wayBackDrawn(box: Box): string {
  if (!isRepeat(box)) return '';
  const words = fitted(wayBackWords(box.fields), (box.width - 2 * REPEAT.track) / 12);
  return [
    `<path d="${box.wayBack!.line}" fill="none" stroke="${HUES.purple}" stroke-width="1.5"/>`,
    `<path d="${box.wayBack!.arrows}" fill="${HUES.purple}"/>`,
    `<text x="${REPEAT.track}" y="${box.height - 14}" font-size="12" fill="${MUTED}">${words}</text>`,
  ].join('');
}

function lineOf({ source, target, via, kind }: Link, placed: Map<string, Box>): string {
  const [from, to] = [placed.get(source)!, placed.get(target)!];
  const at = ({ x, y }: Box, port: Point): Point => ({ x: x + port.x, y: y + port.y });
  const [end, right] = [at(to, portsOf(to).target), flowsRight(to)];
  const path = linkPath(at(from, portsOf(from).source), via, end, right);
  const dashes = kind === 'template' ? ' stroke-dasharray="5 4"' : '';
  return `<path d="${path}" fill="none" stroke="${WIRE}" stroke-width="1.5"${dashes}/><path d="${arrowAt(end, right)}" fill="${WIRE}"/>`;
}

/** An SVG that needs no font, script or style sheet, with its own light background. */
export function svgOf({ boxes, links }: Diagram, title: string): string {
  const placed = new Map<string, Box>();
  for (const box of boxes) {
    const parent = box.parent === undefined ? { x: 0, y: 0 } : placed.get(box.parent)!;
    placed.set(box.id, { ...box, x: box.x + parent.x, y: box.y + parent.y });
  }
  const all = [...placed.values()];
  const points = [
    ...all.flatMap((box) => [box, { x: box.x + box.width, y: box.y + box.height }]),
    ...links.flatMap(({ via }) => via),
  ];
  const extent = (axis: 'x' | 'y'): [start: number, size: number] => {
    const values = points.map((point) => point[axis]).sort((one, other) => one - other);
    return [values[0]! - MARGIN, values.at(-1)! - values[0]! + 2 * MARGIN];
  };
  const [[x, width], [y, height]] = [extent('x'), extent('y')];
  const drawn = (box: Box): string =>
    `<g transform="translate(${box.x} ${box.y})">${frameOf(box)}${labelsOf(box)}${phasesDrawn(box)}${wayBackDrawn(box)}</g>`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="${x} ${y} ${width} ${height}" font-family="system-ui, 'Segoe UI', Helvetica, Arial, sans-serif">`,
    `<title>${escaped(title)}</title>`,
    `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="#fff"/>`,
    ...all.filter(holdsBoxes).map(drawn),
    ...links.map((link) => lineOf(link, placed)),
    ...all.filter((box) => !holdsBoxes(box)).map(drawn),
    '</svg>\n',
  ].join('\n');
}
