import { lazy, Suspense, useCallback, useState, type KeyboardEvent, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { boxIdOfKey } from '../../src/diagram/diagram.ts';
import { isOfWorktree, stepKeyOf } from '../../src/model/run/keys.ts';
import { recordOf } from '../../src/model/steps/registry.ts';
import { inputsLine } from '../../src/views/run-inputs.ts';
import { Button, Tile } from '../controls.tsx';
import { removeCase } from '../graph/cases.ts';
import { remove } from '../graph/gestures.ts';
import { host } from '../host.ts';
import { Question } from '../run/questions/question.tsx';
import { RepairButtons } from '../run/rerun-buttons.tsx';
import { useRun, useStepView } from '../run/run-store.ts';
import { ValuesPanel } from '../samples/values-panel.tsx';
import { inspect, notify, useCanvas } from '../store.ts';
import { useForms, type Form } from './open-forms.ts';
import { SettingsForm } from './settings-form.tsx';

const StepOutput = lazy(() => import('../run/output/step-output.tsx'));
const RunOutput = lazy(() => import('../run/output/run-output.tsx'));

const TABS = ['Settings', 'Output'] as const;

const HEADS = {
  start: { icon: 'play', colour: 'blue', label: 'Inputs and details' },
  arm: { icon: 'git-branch', colour: 'purple', label: 'Case' },
} as const;

const closeOnEscape = ({ key }: KeyboardEvent): void => void (key === 'Escape' && inspect(undefined));

function Panel({ form: { box, element, gone } }: { form: Form }): ReactNode {
  const isStart = box.kind === 'start';
  const hasInputs = useRun(({ left }) => !!left?.start.inputs && inputsLine(left.start.inputs) !== '');
  const runId = useRun((run) => (box.kind === 'arm' ? undefined : run.runId));
  const questions = useRun((run) => run.questions);
  const editable = useCanvas((state) => state.phase === 'ready');
  const inText = useCanvas(({ entry, past }) => (past ? undefined : entry?.script ? 'script' : entry?.loop && 'loop'));
  const viewing = useCanvas((state) => state.phase === 'viewing');
  const builtin = useCanvas(({ entry }) => entry?.loop?.builtin);
  const started = useStepView(box.id) !== undefined;
  const [chosen, choose] = useState<{ tab: (typeof TABS)[number]; runId?: string; key?: string }>();
  const key = useRun((run) => run.chosenKey);
  const chosenTab = chosen?.runId === runId && chosen?.key === key ? chosen?.tab : undefined;
  const showsRun = isStart ? hasInputs || (key !== undefined && isOfWorktree(key)) : started;
  const tab = chosenTab ?? (showsRun ? 'Output' : 'Settings');
  // A form that has the focus stays open, even if a run or the step starts meanwhile.
  const focused = useForms((forms) => forms.focused !== undefined);
  if (focused && chosenTab !== 'Settings') choose({ tab: 'Settings', runId, key });
  const holdForm = useCallback((slot: HTMLElement | null) => slot?.replaceChildren(element), [element]);
  const record = isStart || box.kind === 'arm' ? HEADS[isStart ? 'start' : 'arm'] : recordOf(box.fields);
  // A click between the controls leaves the focus in the inspector, where keys are not the graph's commands.
  return (
    <aside className="inspector nokey" aria-label="Inspector" tabIndex={-1} onKeyDown={closeOnEscape}>
      <header>
        <Tile icon={record?.icon} colour={record?.colour} />
        <div className="card-text">
          <h2>{box.kind === 'start' ? 'Workflow' : box.name}</h2>
          <div className="card-line">{record?.label ?? 'Unknown type'}</div>
        </div>
        {inText !== 'loop' && <RepairButtons box={box} />}
        {box.list && (
          <Button
            look="icon"
            icon="trash"
            label="Delete step"
            disabled={!editable || gone}
            onClick={() => remove([box.id])}
          />
        )}
        {box.kind === 'arm' && (
          <Button
            look="icon"
            icon="trash"
            label="Delete case"
            disabled={!editable || gone}
            onClick={() => void removeCase(box)}
          />
        )}
        <Button look="icon" icon="close" label="Close inspector" onClick={() => inspect(undefined)} />
      </header>
      {runId &&
        questions
          .filter(({ key }) => boxIdOfKey(stepKeyOf(key)) === box.id)
          .map((question) => <Question key={question.key} runId={runId} question={question} />)}
      {runId && (
        <div role="tablist" aria-label="Step">
          {TABS.map((name) => (
            <button
              key={name}
              role="tab"
              aria-selected={name === tab}
              onClick={() => choose({ tab: name, runId, key })}
            >
              {isStart && name === 'Output' ? 'This run' : name}
            </button>
          ))}
        </div>
      )}
      <div key={tab} className="inspector-body" tabIndex={editable ? undefined : 0} role={runId && 'tabpanel'}>
        {runId && tab === 'Output' ? (
          <Suspense>{isStart ? <RunOutput runId={runId} /> : <StepOutput runId={runId} boxId={box.id} />}</Suspense>
        ) : inText ? (
          <>
            <p className="muted">
              {builtin
                ? 'This loop comes with Baton. To change it, write a loop that extends it.'
                : `A ${inText} is changed in its text.`}
            </p>
            <div>
              <Button
                icon="go-to-file"
                label={`Open the ${inText}`}
                onClick={() => void host.showText({}).catch(notify)}
              />
            </div>
          </>
        ) : (
          <div ref={holdForm} />
        )}
      </div>
      {!viewing && !gone && !inText && box.kind !== 'start' && !(runId && tab === 'Output') && (
        <ValuesPanel boxId={box.id} />
      )}
    </aside>
  );
}

export function Inspector(): ReactNode {
  const forms = useForms((state) => state.forms);
  const shown = useForms((state) => state.forms.find(({ key }) => key === state.shown));
  // The panel comes first, so that a form is in the page by the time that one of its boxes takes the focus.
  return (
    <>
      {shown && <Panel key={shown.key} form={shown} />}
      {forms.map((form) =>
        createPortal(
          <div onKeyDown={closeOnEscape}>
            <SettingsForm form={form} />
          </div>,
          form.element,
          form.key,
        ),
      )}
    </>
  );
}
