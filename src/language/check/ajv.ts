import addFormats from 'ajv-formats';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';

/** One for each schema, so that two schemas with one `$id` cannot clash. */
export function createAjv(draft2020: boolean): Ajv {
  return addFormats(new (draft2020 ? Ajv2020 : Ajv)({ allErrors: true, strict: false, logger: false }));
}
