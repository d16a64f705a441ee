import { createJiti } from 'jiti/static';
import { messageOf } from '../../model/errors.ts';
import { numberSpelt } from '../../model/exact-number.ts';

/** The one message that this process sends. */
export type ModuleReply = { json: string } | { message: string; stack?: string };

function reply(message: ModuleReply): void {
  process.send!(message, () => process.exit());
}

function fail(error: unknown): void {
  reply({ message: messageOf(error), stack: error instanceof Error ? error.stack : undefined });
}

/** JSON would drop these or turn them into something else, and a step that lost its `condition` would always run. */
function onlyData(name: string, value: unknown): unknown {
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`"${name}" is ${value}. Give it a number`);
  if (typeof value === 'bigint') return numberSpelt(String(value));
  if (['Object', 'Array', 'String', 'Number', 'Boolean', 'Null', 'Undefined'].includes(kind)) return value;
  throw new Error(`"${name}" is of the type ${kind}, and a definition holds only what JSON can`);
}

async function evaluate(file: string): Promise<void> {
  // A cache on disk would be shared with other users of the machine.
  const jiti = createJiti(file, { fsCache: false, interopDefault: true });
  const exported = await jiti.import(file, { default: true });
  const definition: unknown = await (typeof exported === 'function' ? (exported as () => unknown)() : exported);
  if (typeof definition !== 'object' || definition === null)
    throw new Error('Its default export must be a workflow, or a function that returns one');
  reply({ json: JSON.stringify(definition, onlyData) });
}

process.on('uncaughtException', fail).on('disconnect', () => process.exit());
evaluate(process.argv[2]!).catch(fail);
