import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { StepView } from '../../../src/model/run/fold-run.ts';
import { isListening } from '../../../src/views/has-session.ts';
import { Button } from '../../controls.tsx';
import { Refusal } from '../../forms/fields.tsx';
import { useForm } from '../../forms/use-form.ts';
import { host } from '../../host.ts';
import './steer-box.css';

const NOTES = {
  taken: 'Sent. The agent reads it before its next response.',
  stored: 'Stored. The log will show it once the agent has taken it.',
  finished: 'The agent is no longer at work, so this was not sent.',
};

/** Sends a working agent a message. What was typed stays when the agent finishes first, so that it is not lost unseen. */
export function SteerBox({ runId, view }: { runId: string; view: StepView }): ReactNode {
  const box = useRef<HTMLElement>(null);
  const form = useForm([], box, `${runId} ${view.key} message`);
  const [sent, setSent] = useState<'taken' | 'stored'>();
  const text = form.texts.get('text') ?? '';
  const listening = isListening(view);
  if (!listening && text === '') return null;
  const ready = listening && !form.busy && text.trim() !== '';
  const note = listening || form.busy ? sent : 'finished';

  async function send(): Promise<void> {
    setSent((await host.say(runId, view.key, text)) ? 'taken' : 'stored');
    form.change('text', '');
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (ready) void form.send(send);
  }

  return (
    <section ref={box} className="steer nokey">
      <textarea
        aria-label="Message to the agent"
        placeholder="Tell the agent something"
        title="Enter sends, and Shift+Enter starts a new line"
        rows={1}
        value={text}
        readOnly={form.busy}
        onChange={({ target }) => {
          setSent(undefined);
          form.change('text', target.value);
        }}
        onKeyDown={onKeyDown}
      />
      <Button icon="send" label="Send" disabled={!ready} onClick={() => void form.send(send)} />
      <p className="muted" role="status">
        {note && !form.error && NOTES[note]}
      </p>
      <Refusal message={form.error} />
    </section>
  );
}
