import { wordsOf, type Field } from '../../model/steps/fields.ts';
import type { StepRecord } from '../../model/steps/record.ts';
import { fieldsOf, stepRecords } from '../../model/steps/registry.ts';
import type { Format } from '../parse/parse-document.ts';

interface Style {
  format: Format;
  /** The indent of each line but the first. */
  indent: string;
  /** Ids that are in use. */
  taken: ReadonlySet<string>;
}

function blank(field: Field, stop: number, format: Format): string {
  const quote = format === 'json' ? '"' : '';
  const words = wordsOf(field);
  if (words) return `${quote}\${${stop}|${words.join(',')}|}${quote}`;
  if (field === fieldsOf(stepRecords.repeat).max) return `\${${stop}:5}`;
  if (field.anyOf) return `\${${stop}:1000}`;
  // What is typed into a field of JSON is mostly a placeholder, which YAML too needs in quotes.
  return format === 'json' || field.editor === 'json' || field.template === 'condition' ? `"$${stop}"` : `$${stop}`;
}

function snippetOf(type: string, record: StepRecord, { format, indent, taken }: Style): string {
  const word = (text: string): string => (format === 'json' ? `"${text}"` : text);
  let id = type;
  for (let count = 2; taken.has(id); count++) id = `${type}-${count}`;
  const fields = fieldsOf(record);
  // A loop needs one of two fields, so its schema can require neither.
  const needed = [record.headline, ...(record.schema.required ?? []), ...(type === 'loop' ? ['loop'] : [])];
  const names = record.fields.filter((name) => needed.includes(name) && name !== 'runSteps' && name !== 'cases');
  const entries = [
    ['id', word(`\${1:${id}}`)],
    ['type', word(type)],
    ...names.map((name, index) => [name, blank(fields[name]!, index + 2, format)]),
  ].map(([name, value]) => `${word(name!)}: ${value}`);
  const inner = record.fields.find((name) => fields[name]!.editor === 'steps');
  if (inner) entries.push(format === 'json' ? `"${inner}": [$0]` : `${inner}:\n${indent}  - $0`);
  if (fields.cases)
    entries.push(
      format === 'json'
        ? '"cases": [{ "id": "${2:first}", "when": "$3", "runSteps": [$0] }, { "id": "other" }]'
        : ['cases:', '  - id: ${2:first}', '    when: "$3"', '    runSteps:', '      - $0', '  - id: other'].join(
            `\n${indent}`,
          ),
    );
  return format === 'json' ? `{ ${entries.join(', ')} }` : entries.join(`\n${indent}`);
}

/** A whole step of each type, in the editor's snippet syntax. */
export function stepSnippets(style: Style): { label: string; detail: string; insert: string }[] {
  return Object.entries(stepRecords as Record<string, StepRecord>).map(([type, record]) => ({
    label: `${type} step`,
    detail: record.description,
    insert: snippetOf(type, record, style),
  }));
}
