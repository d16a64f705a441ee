import { useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Path } from '../../../src/model/json.ts';
import type { Peek } from '../../../src/views/output-page.ts';
import { Button, Icon } from '../../controls.tsx';
import { say } from '../../graph/editing-state.ts';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';
import { onTreeKey } from '../../tree-keys.ts';
import { idOf, rowsOf, type Row } from './tree-rows.ts';

export function Rest({ of }: { of: Extract<Peek, { kind: 'text' }> }): ReactNode {
  const more = of.size - of.text.length;
  return more > 0 && <p className="help">… and {more.toLocaleString()} more characters, which Copy value includes.</p>;
}

function Line({ row: { path, value, expanded, from } }: { row: Row }): ReactNode {
  if (value.kind !== 'plain' && from !== undefined)
    return <span className="more">Show more of {value.size.toLocaleString()}</span>;
  const text =
    value.kind === 'plain'
      ? value.text
      : value.kind === 'text'
        ? !expanded && JSON.stringify(value.text)
        : `${value.kind === 'list' ? '[' : '{'}${value.size || ''}${value.kind === 'list' ? ']' : '}'}`;
  return (
    <>
      <Icon name={expanded === undefined ? 'blank' : expanded ? 'chevron-down' : 'chevron-right'} />
      <span className="key">{path.at(-1)}:</span>
      <span className="name" data-kind={value.kind}>
        {text}
      </span>
      {expanded && value.kind === 'text' && (
        <div className="whole">
          {value.text}
          <Rest of={value} />
        </div>
      )}
    </>
  );
}

interface JsonTreeProps {
  heading: string;
  label: string;
  top: Peek;
  peek: (path: Path, from: number) => Promise<Peek | undefined>;
  copy: (path: Path) => Promise<void>;
  templateAt: (path: Path) => string;
}

/** A step's output or a run's inputs. Only the parts that are expanded are loaded. */
export function JsonTree({ heading, label, top, peek, copy, templateAt }: JsonTreeProps): ReactNode {
  const prefix = useId();
  const [open, setOpen] = useState(() => new Map([[idOf([]), top]]));
  const [position, setPosition] = useState(0);
  const rows = rowsOf(open);
  const index = Math.min(position, rows.length - 1);
  const active = rows[index]!;
  const template = templateAt(active.path);

  async function toggle({ path, expanded, from }: Row): Promise<void> {
    const id = idOf(path);
    if (expanded) return setOpen((before) => new Map([...before].filter(([other]) => other !== id)));
    if (expanded === undefined && from === undefined) return;
    const read = await peek(path, from ?? 0);
    const held = from === undefined ? undefined : open.get(id);
    if (read && held && 'entries' in held && 'entries' in read) read.entries.unshift(...held.entries);
    if (read) setOpen((before) => new Map(before).set(id, read));
  }

  function go(to: number): void {
    if (!rows[to]) return;
    setPosition(to);
    document.getElementById(`${prefix}${to}`)?.scrollIntoView({ block: 'nearest' });
  }

  const flip = (row = active): void => void toggle(row).catch(notify);
  const copied = (copying: Promise<void>): void => void copying.then(() => say('Copied.'), notify);
  const copyValue = (): void => copied(copy(active.path));
  const copyTemplate = (): void => copied(host.copy(template));
  const parentId = idOf(active.from === undefined ? active.path.slice(0, -1) : active.path);
  function onKeyDown(event: KeyboardEvent): void {
    const parentIndex = rows.findIndex(({ id }) => id === parentId);
    const cursor = { index, count: rows.length, expanded: active.expanded, parentIndex, go, flip };
    onTreeKey(event, cursor, { Enter: flip, c: copyValue, t: copyTemplate });
  }

  return (
    <>
      <div className="section-head">
        <h3>{heading}</h3>
        <Button look="icon" icon="copy" label="Copy value" title="Copy value (C)" onClick={copyValue} />
        <Button look="icon" icon="json" label="Copy template" title={`Copy ${template} (T)`} onClick={copyTemplate} />
      </div>
      <div
        className="pane tree"
        role="tree"
        aria-label={label}
        aria-activedescendant={`${prefix}${index}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {rows.map((row, at) => {
          const level = row.path.length + Number(row.from !== undefined);
          return (
            <div
              key={row.id}
              id={`${prefix}${at}`}
              role="treeitem"
              aria-level={level}
              aria-expanded={row.expanded}
              aria-selected={at === index}
              style={{ paddingLeft: level * 14 - 12 }}
              onClick={({ target }) => {
                setPosition(at);
                if (!(target as Element).closest('.whole')) flip(row);
              }}
            >
              <Line row={row} />
            </div>
          );
        })}
      </div>
    </>
  );
}
