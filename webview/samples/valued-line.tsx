import { useMemo, type ReactNode } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import { fieldsOf, recordOf } from '../../src/model/steps/registry.ts';
import { usePreview } from './use-preview.ts';
import { useSampleSource } from './use-samples.ts';

/** Whether the line on a box's card is a template. A description is not. */
export function isTemplateLine({ fields }: Box, line: string): boolean {
  const record = recordOf(fields);
  const templated = record && fieldsOf(record)[record.headline]?.template;
  return !!templated && fields.description === undefined && line.includes('{{');
}

/** The line on a card, with the values of the run that is shown. A placeholder stays until the run has its value. */
export function ValuedLine({ box, line }: { box: Box; line: string }): ReactNode {
  const source = useSampleSource(box.id);
  const ofRun = useMemo(() => source && { ...source, asItRan: true }, [source]);
  // The line is only a piece of its field.
  const preview = usePreview(ofRun, box.id, [recordOf(box.fields)!.headline, 0], line);
  const parts = preview?.parts ?? [{ kind: 'text', text: line }];
  return (
    <div className="card-line" title={preview ? `${parts.map(({ text }) => text).join('')}\n\n${line}` : line}>
      {parts.map(({ kind, text }, index) => (kind === 'value' ? <b key={index}>{text}</b> : text))}
    </div>
  );
}
