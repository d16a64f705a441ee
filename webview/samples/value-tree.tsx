import { useEffect, useId, useRef, useState, type PointerEvent, type ReactNode } from 'react';
import type { Point } from '../../src/diagram/diagram.ts';
import type { Sample, SampleQuery } from '../../src/views/samples.ts';
import { Icon } from '../controls.tsx';
import { drawnWorkflow } from '../drawn-workflow.ts';
import { boxAt, say } from '../graph/editing-state.ts';
import { host } from '../host.ts';
import { notify, useCanvas } from '../store.ts';
import { onTreeKey } from '../tree-keys.ts';
import { caretAt, insertAt, lastCaret, moveTo, useValues, type Caret } from './insert-value.ts';
import { useSampleSource } from './use-samples.ts';
import { readRows, templateOf, topRows, type ValueRow } from './value-rows.ts';

const DRAG_THRESHOLD = 5;
const NO_FIELD = 'Put the cursor in a field that takes values, or drag the value into one.';
const NO_RUN = 'A script cannot read the run. Pick an input, or the output of a step.';

function insert(row: ValueRow, caret: Caret | undefined): void {
  if (!templateOf(row)) return;
  if (!caret) return notify(NO_FIELD);
  if (caret.field.dataset.takes === 'paths' && row.names[0] === 'run') return notify(NO_RUN);
  if ([NO_FIELD, NO_RUN].includes(useCanvas.getState().notice ?? '')) useCanvas.setState({ notice: undefined });
  insertAt(caret, row.names);
  say(`Inserted ${row.id}.`);
}

function useRows(boxId: string, open: ReadonlySet<string>): ValueRow[] {
  const source = useSampleSource(boxId);
  const [rows, setRows] = useState<ValueRow[]>([]);
  useEffect(() => {
    const box = boxAt(boxId);
    if (!box) return;
    let wanted = true;
    const samplesOf = async (query: SampleQuery): Promise<Sample[]> =>
      source ? host.samples(source, query).catch(() => []) : [];
    readRows(drawnWorkflow(), box.path, ({ id }) => open.has(id), samplesOf).then(
      (read) => wanted && setRows(read),
      notify,
    );
    return () => void (wanted = false);
  }, [boxId, open, source]);
  return rows;
}

/** What a step's templates can read, with samples. A row goes into a field by a click, by Enter or by a drag. */
export function ValueTree({ boxId }: { boxId: string }): ReactNode {
  const prefix = useId();
  const tree = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(() => new Set([topRows(drawnWorkflow(), boxAt(boxId)!.path)[0]!.id]));
  const [activeId, setActiveId] = useState<string>();
  const [drag, setDrag] = useState<{ row: ValueRow; from: Point; at?: Point; over?: HTMLElement }>();
  const rows = useRows(boxId, open);
  const index = Math.max(
    0,
    rows.findIndex(({ id }) => id === activeId),
  );
  const active = rows[index];

  const visits = useValues((state) => state.visits);
  useEffect(() => {
    if (visits === 0) return;
    // The panel may have opened over the field.
    lastCaret()?.field.closest('.draft')?.scrollIntoView({ block: 'nearest' });
    tree.current?.focus();
    useValues.setState({ visits: 0 });
  }, [visits]);

  const over = drag?.over;
  useEffect(() => {
    over?.setAttribute('data-drop', '');
    return () => over?.removeAttribute('data-drop');
  }, [over]);

  function flip({ id, expanded }: ValueRow): void {
    if (expanded !== undefined)
      setOpen(new Set(open.has(id) ? [...open].filter((each) => each !== id) : [...open, id]));
  }

  function go(to: number): void {
    if (!rows[to]) return;
    setActiveId(rows[to].id);
    document.getElementById(`${prefix}${to}`)?.scrollIntoView({ block: 'nearest' });
  }

  // It is not a native drag, during which VS Code may cover a webview.
  function onPointerMove({ clientX: x, clientY: y }: PointerEvent): void {
    if (!drag || !templateOf(drag.row)) return;
    if (!drag.at && Math.hypot(x - drag.from.x, y - drag.from.y) <= DRAG_THRESHOLD) return;
    const caret = caretAt({ x, y });
    setDrag({ ...drag, at: { x, y }, over: caret?.field });
    // The cursor shows where in a text it would land.
    if (caret?.field.value) moveTo(caret, drag.row.names);
  }

  function onPointerUp({ clientX: x, clientY: y }: PointerEvent): void {
    if (!drag) return;
    const onPlus = document.elementFromPoint(x, y)?.matches('.codicon-add');
    if (drag.at) {
      if (drag.over) insert(drag.row, caretAt({ x, y }));
    } else if (drag.row.expanded === undefined || onPlus) insert(drag.row, lastCaret());
    else flip(drag.row);
  }

  const back = (): void => void lastCaret()?.field.focus();
  return (
    <>
      <div
        ref={tree}
        className="tree"
        role="tree"
        aria-label="Values"
        aria-activedescendant={active && `${prefix}${index}`}
        tabIndex={0}
        // The field keeps the focus, and with it its caret.
        onMouseDown={(event) => event.target !== event.currentTarget && event.preventDefault()}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onLostPointerCapture={() => setDrag(undefined)}
        onKeyDown={(event) => {
          const parentIndex = rows.findIndex(({ id }) => id === active?.parent);
          const cursor = { index, count: rows.length, expanded: active?.expanded, parentIndex, go };
          const take = (): void => active && (templateOf(active) ? insert(active, lastCaret()) : flip(active));
          onTreeKey(event, { ...cursor, flip: () => active && flip(active) }, { Enter: take, Escape: back });
        }}
      >
        {rows.map((row, at) => (
          <div
            key={row.id}
            id={`${prefix}${at}`}
            role="treeitem"
            aria-level={row.level}
            aria-expanded={row.expanded}
            aria-selected={at === index}
            title={[templateOf(row), row.detail.replaceAll('`', '')].filter(Boolean).join('\n')}
            style={{ paddingLeft: row.level * 14 - 4 }}
            onPointerDown={({ button, pointerId, currentTarget, clientX: x, clientY: y }) => {
              if (button !== 0) return;
              currentTarget.setPointerCapture(pointerId);
              setActiveId(row.id);
              setDrag({ row, from: { x, y } });
            }}
          >
            <Icon name={row.expanded === undefined ? 'blank' : row.expanded ? 'chevron-down' : 'chevron-right'} />
            <span className="key">{row.names.at(-1)}</span>
            <span className="name" data-kind={row.sample ? (row.sample.opens ? 'map' : 'text') : 'detail'}>
              {row.sample?.text ?? row.detail.replaceAll('`', '')}
            </span>
            {templateOf(row) && <Icon name="add" />}
          </div>
        ))}
      </div>
      {drag?.at && (
        <div className="ghost" style={{ right: innerWidth - drag.at.x, top: drag.at.y }}>
          {templateOf(drag.row)}
        </div>
      )}
    </>
  );
}
