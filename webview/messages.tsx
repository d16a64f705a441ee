import type { ReactNode } from 'react';
import { boxIdOfKey } from '../src/diagram/diagram.ts';
import { stepKeyOf } from '../src/model/run/keys.ts';
import { Button, Icon } from './controls.tsx';
import { DiskBanner } from './disk-banner.tsx';
import { host } from './host.ts';
import { HoldBanner } from './run/hold-banner.tsx';
import { NewerRunBanner } from './run/newer-run.tsx';
import { Question } from './run/questions/question.tsx';
import { DefinitionBanner, FailureBanner, PassedFailuresBanner, TrialBanner, UndoBanner } from './run/run-banners.tsx';
import { useRun } from './run/run-store.ts';
import { WorktreeBanner } from './run/worktree-banners.tsx';
import { notify, useCanvas } from './store.ts';

const LISTED_PROBLEMS = 100;

export function EnableButton(): ReactNode {
  return <Button look="primary" icon="unlock" label="Enable" onClick={() => void host.enable().catch(notify)} />;
}

const IDLE_TRIGGERS = {
  disabled: { icon: 'lock', text: 'are not enabled', label: 'Enable Triggers', action: 'enableTriggers' },
  paused: { icon: 'debug-pause', text: 'are paused', label: 'Unpause', action: 'unpause' },
} as const;

function TriggersBanner(): ReactNode {
  const state = useCanvas(({ entry }) => entry?.triggers?.state);
  const draft = useCanvas((canvas) => canvas.draft);
  if (draft !== undefined)
    return (
      <div className="banner draft">
        <Icon name="sparkle" />
        <p>This is a draft. Nothing is saved{state && ', and no trigger is on,'} until you confirm it in the chat.</p>
        <pre role="region" aria-label="The whole draft" tabIndex={0}>
          {draft}
        </pre>
      </div>
    );
  if (!state || state === 'armed') return null;
  const { icon, text, label, action } = IDLE_TRIGGERS[state];
  return (
    <div className="banner">
      <Icon name={icon} />
      <p>Triggers {text}, so this workflow runs only when you start it.</p>
      <Button label={label} onClick={() => void host.controlTriggers(action).catch(notify)} />
    </div>
  );
}

/** What needs the person now. The question of the inspected step is in the inspector. */
export function Banners(): ReactNode {
  const { runId, questions } = useRun();
  const notice = useCanvas((state) => state.notice);
  const outdated = useCanvas((state) => state.entry?.module === 'disabled' && !state.past && state.boxes.size > 1);
  const inspected = useCanvas(({ inspected, boxes }) => inspected && boxes.get(inspected.id)?.id);
  return (
    <div className="banners" aria-live="polite">
      {/* The banners grow upwards, so one at the top moves no button. */}
      <NewerRunBanner />
      {runId &&
        questions
          .filter(({ key }) => boxIdOfKey(stepKeyOf(key)) !== inspected)
          .map((question) => <Question key={question.key} runId={runId} question={question} />)}
      {outdated && (
        <div className="banner">
          <Icon name="lock" />
          <p>The code has changed. Enable it to let it run with your permissions, and to draw it again.</p>
          <EnableButton />
        </div>
      )}
      <DiskBanner />
      <TriggersBanner />
      {!inspected && <FailureBanner />}
      {!inspected && <PassedFailuresBanner />}
      <HoldBanner />
      <WorktreeBanner />
      <UndoBanner />
      <TrialBanner />
      <DefinitionBanner />
      {notice && (
        <div className="banner" role="alert">
          <Icon name="warning" />
          <p>{notice}</p>
          <Button look="icon" icon="close" label="Dismiss" onClick={() => useCanvas.setState({ notice: undefined })} />
        </div>
      )}
    </div>
  );
}

const nameOf = (path: string): string =>
  useCanvas.getState().entry?.files?.find(({ file }) => file === path)?.name ?? path;

export function Problems(): ReactNode {
  const problems = useCanvas((state) => (state.past ? undefined : state.entry?.problems));
  const broken = useCanvas((state) => state.phase === 'broken');
  // An empty canvas has its own hint that it needs a step.
  const empty = useCanvas((state) => state.phase === 'ready' && state.boxes.size <= 1);
  if (!problems?.length || (empty && problems.length === 1)) return null;
  return (
    <section className="problems" aria-label="Problems">
      <h2>
        Problems <span className="count">{problems.length}</span>
        {broken && <span className="aside">The canvas is read-only until the text is fixed.</span>}
      </h2>
      <ul>
        {problems.slice(0, LISTED_PROBLEMS).map(({ severity, message, line, column, start, origin }, index) => (
          <li key={index}>
            <button
              onClick={() =>
                void (origin ? host.openPrompt(nameOf(origin.file)) : host.showText({ offset: start })).catch(notify)
              }
            >
              <Icon name={severity} label={severity} />
              <span>{message}</span>
              <span className="muted">
                {origin && `${nameOf(origin.file)}, `}Ln {origin?.line ?? line}, Col {origin?.column ?? column}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
