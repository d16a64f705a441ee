import type { ReactNode } from 'react';
import type { Json, Path } from '../../src/model/json.ts';
import type { Origin, Preview } from '../../src/views/samples.ts';
import { usePreview } from './use-preview.ts';
import { useSampleSource } from './use-samples.ts';

const and = new Intl.ListFormat('en');

function captionOf({ origins, holds }: Preview, shown: boolean): string {
  const words: Record<Origin, string> = {
    pin: 'pins',
    run: shown ? 'this run' : 'the latest run',
    default: 'defaults',
  };
  const from =
    origins.length > 0 ? `From ${and.format(origins.map((origin) => words[origin]))}` : 'With any secrets masked';
  return holds === undefined ? from : `${from}: the step ${holds ? 'runs' : 'is skipped'}`;
}

function lackOf({ lacking }: Preview): string {
  const pinnable = lacking.every((name) => name.startsWith('steps.'));
  return `No value yet for ${and.format(lacking)}. Run the workflow${pinnable ? ', or pin an output' : ''}.`;
}

/** What a field with templates comes to. Its box stands from the first `{{` on, so that the form does not jump. */
export function FieldPreview({ boxId, place, value }: { boxId: string; place: Path; value: Json }): ReactNode {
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
          {preview.lacking.length === 0 && !preview.error && <p>{captionOf(preview, source?.runId !== undefined)}</p>}
        </>
      )}
      {preview && (preview.error ?? preview.lacking[0]) && <p>{preview.error ?? lackOf(preview)}</p>}
    </div>
  );
}
