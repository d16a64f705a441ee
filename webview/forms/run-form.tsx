import { useEffect, useRef, useState, type ReactNode } from 'react';
import { create } from 'zustand';
import type { InputsForm } from '../../src/vscode/canvas/protocol.ts';
import { Button, ignoreHeldEnter } from '../controls.tsx';
import { host } from '../host.ts';
import { Fields, Refusal } from './fields.tsx';
import { useForm } from './use-form.ts';

const VERBS = { run: 'Run', rerun: 'Continue', tryStep: 'Try Step' };

const useAsked = create<{ asked?: InputsForm; count: number }>(() => ({ count: 0 }));

export function askInputs(asked: InputsForm): void {
  useAsked.setState(({ count }) => ({ asked, count: count + 1 }));
}

function Dialog({ title, asker, fields, offersWorktree }: InputsForm): ReactNode {
  const [worktree, setWorktree] = useState(asker.worktree);
  const dialog = useRef<HTMLDialogElement>(null);
  const form = useForm(fields, dialog);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLTextAreaElement>('textarea:focus')?.select();
  }, []);
  const run = (): void =>
    void form.submit(
      async (inputs) => (await host.startWith({ ...asker, worktree }, inputs)) && dialog.current?.close(),
    );
  return (
    <dialog
      ref={dialog}
      className="run-form nokey"
      aria-label={title}
      // A rerun's plan opens over the form, which shows again if the plan is declined.
      style={asker.action === 'rerun' && form.busy ? { opacity: 0 } : undefined}
      onKeyDownCapture={ignoreHeldEnter}
      onClose={() => useAsked.setState({ asked: undefined })}
    >
      <h2>{title}</h2>
      <Fields form={form} submit={run} />
      {offersWorktree && (
        <label className="entry offer" data-checkbox>
          <input type="checkbox" checked={!!worktree} onChange={({ target }) => setWorktree(target.checked)} />
          Work in a git worktree, and leave my files alone
        </label>
      )}
      <Refusal message={form.error} />
      <footer>
        <Button look="primary" icon="play" label={VERBS[asker.action]} disabled={form.busy} onClick={run} />
        <Button label="Cancel" onClick={() => dialog.current?.close()} />
      </footer>
    </dialog>
  );
}

/** Asks for a run's inputs, over the canvas. */
export function RunForm(): ReactNode {
  const { asked, count } = useAsked();
  return asked && <Dialog key={count} {...asked} />;
}
