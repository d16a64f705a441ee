import { useEffect, useState, type ReactNode } from 'react';
import { asText, isObject, type Json, type JsonObject } from '../../src/model/json.ts';
import { host } from '../host.ts';
import { notify } from '../store.ts';

const SHOWN_CHARACTERS = 20_000;
const SHOWN_ITEMS = 200;
/** Lists that read better a line an item than as JSON. */
const LISTS = ['files', 'merged', 'conflicts', 'skipped', 'denied'];
const NAMES = ['branch', 'sessionId'];

const isNone = (value: Json): boolean => Array.isArray(value) && value.length === 0;

export function preview(value: Json): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  const more = text.length - SHOWN_CHARACTERS;
  return more > 0 ? `${text.slice(0, SHOWN_CHARACTERS)}\n… and ${more.toLocaleString()} more characters` : text;
}

function Diff({ text }: { text: string }): ReactNode {
  // Before a file's first hunk, "---" and "+++" name the file. Within one, they are changes.
  const [files, tones] = [text.split(/^(?=diff --git )/m), { '+': 'added', '-': 'removed', '@': 'hunk' }];
  const lines = files.flatMap((file) => {
    const all = file.replace(/\n$/, '').split('\n');
    const start = all.findIndex((line) => line.startsWith('@@'));
    return all.map((line, index) => ({
      line,
      tone: start < 0 || index < start ? 'head' : tones[line.charAt(0) as keyof typeof tones],
    }));
  });
  return (
    <pre className="diff" tabIndex={0}>
      {lines.map(({ line, tone }, index) => (
        <span key={index} data-line={tone}>
          {`${line}\n`}
        </span>
      ))}
    </pre>
  );
}

function List({ items }: { items: Json[] }): ReactNode {
  return (
    <ul className="items">
      {items.slice(0, SHOWN_ITEMS).map((item, index) => {
        const [first, ...rest] = (isObject(item) ? Object.values(item) : [item]).map((part) =>
          [part].flat().map(asText).join(', '),
        );
        return (
          <li key={index}>
            {first}
            {rest.filter(Boolean).map((note, at) => (
              <div key={at} className="help">
                {note}
              </div>
            ))}
          </li>
        );
      })}
      {items.length > SHOWN_ITEMS && <li className="muted">… and {items.length - SHOWN_ITEMS} more</li>}
    </ul>
  );
}

function Output({ name, value }: { name: string; value: Json }): ReactNode {
  const list = LISTS.includes(name) && Array.isArray(value) ? value : undefined;
  const short = typeof value === 'number' || typeof value === 'boolean' || NAMES.includes(name) || isNone(value);
  return (
    <div className={short ? 'short' : undefined}>
      <dt>{name}</dt>
      <dd>
        {name === 'diff' && typeof value === 'string' ? (
          <Diff text={preview(value)} />
        ) : list?.length ? (
          <List items={list} />
        ) : (
          <pre>{list ? 'none' : preview(value)}</pre>
        )}
      </dd>
    </div>
  );
}

export function Outputs({ runId, stepKey }: { runId: string; stepKey: string }): ReactNode {
  const [output, setOutput] = useState<JsonObject>();
  useEffect(() => void host.step(runId, stepKey).then((step) => setOutput(step?.output), notify), [runId, stepKey]);
  const entries = Object.entries(output ?? {}).filter(
    ([name, value]) => value !== '' && value !== null && !(name === 'denied' && isNone(value)),
  );
  if (entries.length === 0) return null;
  return (
    <section aria-label="Outputs">
      <h3>Outputs</h3>
      <dl className="outputs">
        {entries.map(([name, value]) => (
          <Output key={name} name={name} value={value} />
        ))}
      </dl>
    </section>
  );
}
