import { SourceFiles } from '../../app/catalog/source-files.ts';
import { formatOf, parseDocument } from '../../language/parse/parse-document.ts';
import { BatonError } from '../../model/errors.ts';
import { isObject, isScalar, mapValues, stringifyJson, type JsonObject } from '../../model/json.ts';

/** These are text, so `stdout: 1.10` keeps its zero. */
const TEXT_OUTPUTS = ['stdout', 'stderr', 'response', 'content', 'text'];

/** Reads a map of step to outputs. The app checks its names against the workflow. */
export function readMock(file: string): Record<string, JsonObject> {
  const { text } = new SourceFiles().read(file);
  if (typeof text !== 'string') throw new BatonError('bad-pin', `${file}: ${text.message}`);
  const document = parseDocument(text, formatOf(file) ?? 'yaml');
  const refuse = (offset: number, message: string): never => {
    throw new BatonError('bad-pin', `${file}:${text.slice(0, offset).split('\n').length}: ${message}`);
  };
  const { value, errors } = document;
  if (errors[0]) refuse(errors[0].start, errors[0].message);
  if (!isObject(value) || Object.keys(value).length === 0)
    return refuse(0, 'A mock file maps steps to their outputs, such as {"build": {"stdout": "ok"}}.');
  return mapValues(value, (outputs, step) => {
    if (outputs === null) return {};
    if (!isObject(outputs))
      return refuse(
        document.locate([step], 'key')?.start ?? 0,
        `The outputs for "${step}" must be a map, such as {"stdout": "text"}.`,
      );
    return mapValues(outputs, (output, name) => {
      if (!TEXT_OUTPUTS.includes(name) || typeof output === 'string') return output;
      if (output === null) return '';
      if (!isScalar(output)) return stringifyJson(output);
      const { start, end } = document.locate([step, name], 'value')!;
      return text.slice(start, end);
    });
  });
}
