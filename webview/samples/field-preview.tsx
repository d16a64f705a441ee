import type { ReactNode } from 'react';
import type { Json, Path } from '../../src/model/json.ts';
import type { Origin, Preview } from '../../src/views/samples.ts';
import { usePreview } from './use-preview.ts';
import { useSampleSource } from './use-samples.ts';

const and = new Intl.ListFormat('en');

/** What it means that a condition holds, and that it does not, by the name of its field. */
const VERDICTS: Record<string, [string, string]> = {
  until: ['the repeat ends', 'it goes round again'],
  when: ['it holds', 'it does not hold'],
};

function captionOf({ origins, holds }: Preview, shown: boolean, field: string): string {
  const words: Record<Origin, string> = {
    pin: 'pins',
    run: shown ? 'this run' : 'the latest run',
    default: 'defaults',
  };
  const from =
    origins.length > 0 ? `From ${and.format(origins.map((origin) => words[origin]))}` : 'With any secrets masked';
  const [yes, no] = VERDICTS[field] ?? ['the step runs', 'the step is skipped'];
  return holds === undefined ? from : `${from}: ${holds ? yes : no}`;
}

function lackOf({ lacking }: Preview): string {
  const pinnable = lacking.every((name) => name.startsWith('steps.'));
  return `No value yet for ${and.format(lacking)}. Run the workflow${pinnable ? ', or pin an output' : ''}.`;
}

interface PreviewProps {
  boxId: string;
  place: Path;
  value: Json;
  /** The name that the field has in its form. */
  name: string;
}

/** What a field with templates comes to. Its box stands from the first `{{` on, so that the form does not jump. */
export function FieldPreview({ boxId, place, value, name }: PreviewProps): ReactNode {
  const source = useSampleSource(boxId);
  const preview = usePreview(source, boxId, place, value);
  const filled = preview?.parts.some(({ kind }) => kind === 'value');
  return (
    <div className="preview" role="note" aria-label="Preview" data-failed={preview?.error !== undefined}>
      {preview && filled && (
        <>
          <samp>
            {preview.parts.map(({ kind, text }, index) => (
              <span key={index} data-kind={kind}>
                {text}
              </span>
            ))}
          </samp>
          {preview.lacking.length === 0 && !preview.error && (
            <p>{captionOf(preview, source?.runId !== undefined, name)}</p>
          )}
        </>
      )}
      {preview && (preview.error ?? preview.lacking[0]) && <p>{preview.error ?? lackOf(preview)}</p>}
    </div>
  );
}
