import type { ReactNode } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import { highlightsIn } from '../../src/language/assist/highlights.ts';
import { parseJson, type Path } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { placeholdersOf } from '../../src/model/templates/template.ts';
import { Button } from '../controls.tsx';
import { editsMade } from '../document.ts';
import { boxAt, isStep } from '../graph/editing-state.ts';
import { host } from '../host.ts';
import { FieldPreview } from '../samples/field-preview.tsx';
import { notify } from '../store.ts';
import { titleOf } from './field-text.ts';
import { useBox } from './form-context.ts';

/** The text, with a mark wherever it takes a value. */
export function marked(text: string, field: Field): ReactNode[] {
  const found = highlightsIn(text, field);
  const pieces = found.flatMap(({ start, end, fault }, index) => [
    text.slice(found[index - 1]?.end ?? 0, start),
    <mark key={start} data-faulty={!!fault}>
      {text.slice(start, end)}
    </mark>,
  ]);
  return [...pieces, text.slice(found.at(-1)?.end ?? 0)];
}

/** An invisible copy of the text behind the box, which highlights where it takes values. */
export function Marks({ text, field }: { text: string; field: Field }): ReactNode {
  const pieces = marked(text, field);
  if (pieces.length === 1) return null;
  return (
    <div className="marks" aria-hidden>
      {pieces}
    </div>
  );
}

/** What the text in a box comes to, once it has a placeholder. */
export function TextPreview({ text, field, place }: { text: string; field: Field; place: Path }): ReactNode {
  const box = useBox();
  if (!field.template || placeholdersOf(text).length === 0) return null;
  // A case's `when` is judged as a condition of its branch would be.
  if (place.at(-1) === 'when' && field.template === 'condition')
    return (
      <FieldPreview boxId={box.kind === 'arm' ? box.parent! : box.id} place={['condition']} value={text} name="when" />
    );
  if (!isStep(box)) return null;
  const value = field.type === 'string' ? text : (parseJson(text) ?? text);
  return <FieldPreview boxId={box.id} place={place.slice(box.path.length)} value={value} name={String(place.at(-1))} />;
}

const idsOf = (box: Box | undefined): string[] =>
  box ? [...idsOf(boxAt(box.parent)), ...(isStep(box) ? [box.name] : [])] : [];

/** Opens a command, a prompt or a script in an editor beside the canvas. */
export function OpenInEditor({ field, place }: { field: Field; place: Path }): ReactNode {
  const box = useBox();
  const { editor, template } = field;
  if (!isStep(box) || (editor !== 'shell' && editor !== 'prose' && editor !== 'javascript')) return null;
  // The click has taken the focus from the box, so its text is among the pending edits.
  const open = (): Promise<void> =>
    editsMade().then(() => host.openField({ ids: idsOf(box), place: place.slice(box.path.length), editor, template }));
  return (
    <Button
      look="icon"
      icon="link-external"
      label={`Open the ${titleOf(String(place.at(-1))).toLowerCase()} beside the canvas`}
      onClick={() => void open().catch(notify)}
    />
  );
}
