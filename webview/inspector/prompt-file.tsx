import type { ReactNode } from 'react';
import { stepRecords } from '../../src/model/steps/registry.ts';
import { Button } from '../controls.tsx';
import { host } from '../host.ts';
import { notify, useCanvas } from '../store.ts';
import { marked } from './field-help.tsx';

/** The saved text of a prompt's file, and the way to its editor. */
export function PromptFile({ name }: { name: string }): ReactNode {
  const text = useCanvas((state) => state.entry?.files?.find((file) => file.name === name)?.prompt);
  return (
    <div className="prompt-file">
      {text && (
        <pre tabIndex={0} role="region" aria-label={`The text of ${name}`}>
          {marked(text, stepRecords.agent.schema.properties.prompt)}
        </pre>
      )}
      <Button icon="go-to-file" label="Edit the Prompt" onClick={() => void host.openPrompt(name).catch(notify)} />
    </div>
  );
}
