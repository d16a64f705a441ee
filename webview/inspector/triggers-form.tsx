import { Type } from '@sinclair/typebox';
import type { ReactNode } from 'react';
import { asText, isObject, member, type Json, type JsonObject, type Path } from '../../src/model/json.ts';
import { oneOf } from '../../src/model/steps/fields.ts';
import { triggerSchema, weekdays, type Trigger } from '../../src/model/workflow/triggers.ts';
import { Button, Icon } from '../controls.tsx';
import { host } from '../host.ts';
import { notify, useCanvas } from '../store.ts';
import { EditButton } from './edit-controls.tsx';
import { FieldRow, memberProps, OtherKeys } from './field-row.tsx';
import { setAt, useBox, useFaults, type Change, type FieldProps } from './form-context.ts';
import { Faults, Help } from './notes.tsx';
import { scheduleAs } from './schedule-as.ts';
import { useRows } from './use-rows.ts';

/** The first of a kind's `fields` is the one that marks it. A field that no kind lists belongs to all. */
const KINDS: Record<Trigger['kind'], { label: string; icon: string; fields: string[]; blank: JsonObject }> = {
  file: { label: 'File', icon: 'file', fields: ['event', 'pattern'], blank: { event: 'file.save' } },
  schedule: {
    label: 'Schedule',
    icon: 'calendar',
    fields: ['schedule', 'timezone'],
    blank: { schedule: { type: 'daily', at: '09:00' } },
  },
  webhook: { label: 'Webhook', icon: 'plug', fields: ['webhook'], blank: { webhook: true } },
};

const CALENDAR = triggerSchema.properties.schedule.anyOf[1];
const FORMS = oneOf(['once', 'daily', 'weekly', 'monthly', 'cron'], { description: '' });
const CRON = Type.String({ description: 'Minute, hour, day, month and weekday: `30 9 * * 1` is 09:30 on Mondays.' });
const PATTERNS = Type.Array(Type.String(), { description: triggerSchema.properties.pattern.description });
const NEXT_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const DUE = { armed: 'Next', disabled: 'Next, if enabled', paused: 'Next, if unpaused' };
const WEEKDAY = oneOf(weekdays, { description: '' });

function Schedule(props: FieldProps): ReactNode {
  const { path, value, change } = props;
  const form = isObject(value) ? asText(value.type ?? '').toLowerCase() : 'cron';
  const day = memberProps(CALENDAR, path, value, 'day');
  const faults = useFaults(path, ['type', 'at', 'day']);
  return (
    <>
      <FieldRow
        field={FORMS}
        path={[...path, 'type']}
        label="Repeats"
        required
        value={form}
        change={(next) => change(scheduleAs(asText(next!), value))}
      />
      {isObject(value) ? (
        <>
          <FieldRow {...memberProps(CALENDAR, path, value, 'at')} />
          {(form === 'weekly' || form === 'monthly' || day.value !== undefined) && (
            <FieldRow {...day} field={form === 'weekly' ? WEEKDAY : day.field} />
          )}
          <Faults problems={faults} />
        </>
      ) : (
        <FieldRow {...props} field={CRON} label="Cron expression" change={(next) => change(next ?? '')} />
      )}
    </>
  );
}

/** The trigger at `place` in words. They are known only while all `total` of the triggers are valid. */
function Meaning({ place, total }: { place: number; total: number }): ReactNode {
  const triggers = useCanvas(({ entry }) => entry?.triggers);
  const view = triggers?.list.length === total ? triggers.list[place] : undefined;
  if (!view) return null;
  const due = DUE[triggers!.state];
  return (
    <div className="meaning">
      <p>{view.words}</p>
      {view.next !== undefined && <p className="muted">{`${due}: ${NEXT_TIME.format(view.next)}`}</p>}
      {view.kind === 'webhook' && (
        <Button
          icon="copy"
          label="Copy curl command"
          onClick={() => void host.controlTriggers('copyWebhook').catch(notify)}
        />
      )}
    </div>
  );
}

function TriggerCard(card: { path: Path; value: Json; removes: Path; place: number; total: number }): ReactNode {
  const { path, value, removes } = card;
  const kinds = Object.values(KINDS);
  const kind = kinds.find(({ fields }) => member(value, fields[0]!) !== undefined);
  const isForeign = (name: string): boolean => kinds.some((other) => other !== kind && other.fields.includes(name));
  const names = Object.keys(triggerSchema.properties).filter(
    (name) => !kind || !isForeign(name) || member(value, name) !== undefined,
  );
  const title = `${kind?.label ?? 'Unknown'} trigger`;

  function row(name: string): ReactNode {
    const props = memberProps(triggerSchema, path, value, name);
    if (name === 'schedule' && props.value !== undefined) return <Schedule key={name} {...props} />;
    // One pattern is written as plain text.
    const change: Change = (next) => props.change(Array.isArray(next) && next.length === 1 ? next[0] : next);
    if (name === 'pattern') return <FieldRow key={name} {...props} field={PATTERNS} change={change} />;
    return <FieldRow key={name} {...props} required={kind === KINDS.file && kind.fields.includes(name)} />;
  }

  return (
    <div className="group" role="group" aria-label={title}>
      <header>
        <Icon name={kind?.icon ?? 'question'} />
        <strong>{title}</strong>
        <EditButton
          look="icon"
          icon="trash"
          label={`Remove ${title.toLowerCase()}`}
          intent={() => setAt(removes)(undefined)}
        />
      </header>
      <Meaning {...card} />
      <Faults problems={useFaults(path, [...names, ...Object.keys(isObject(value) ? value : {})])} />
      {names.map(row)}
      <OtherKeys field={triggerSchema} path={path} value={value} />
    </div>
  );
}

/** `trigger` and `triggers`, as one list. */
export function TriggersForm(): ReactNode {
  const { trigger, triggers } = useBox().fields;
  const listed = Array.isArray(triggers) ? triggers : [];
  const total = listed.length + (trigger ? 1 : 0);
  const isFirst = total === 0;
  const { rows } = useRows(listed.map(asText));
  return (
    <>
      <h3>Triggers</h3>
      <Faults problems={useFaults(['triggers'], Object.keys(listed))} />
      {isFirst && <Help text="With no trigger, the workflow runs only when you start it." />}
      {trigger && <TriggerCard path={['trigger']} value={trigger} removes={['trigger']} place={0} total={total} />}
      {listed.map((value, index) => (
        <TriggerCard
          key={rows[index]!.key}
          place={index + (trigger ? 1 : 0)}
          total={total}
          path={['triggers', index]}
          value={value}
          removes={listed.length > 1 ? ['triggers', index] : ['triggers']}
        />
      ))}
      <div className="adders" role="group" aria-label="Add a trigger">
        {Object.values(KINDS).map(({ label, blank }) => (
          <EditButton
            key={label}
            icon="add"
            label={label}
            intent={() => setAt(isFirst ? ['trigger'] : ['triggers', listed.length])(blank)}
          />
        ))}
      </div>
    </>
  );
}
