import { asText } from '../../model/json.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { childEnv } from '../../system/child-env.ts';
import type { EffectContext } from '../context.ts';

export function namesReadBy({ command }: Pick<Effect<'shell'>, 'command'>): string[] {
  return command.flatMap((piece) => (typeof piece === 'string' && piece.match(/(?<=\$\{?)\w+/g)) || []);
}

/**
 * Tells the run of the variables that a command is given or names, as in `$TOKEN`. It may write a credential to a file
 * and never print it, and whoever looks at the run's changes may have another environment.
 */
export function readVariables(effect: Effect<'shell' | 'service'>, context: EffectContext): void {
  for (const [name, value] of Object.entries(effect.env ?? {})) context.readEnv(name, asText(value));
  const named = Object.fromEntries(namesReadBy(effect).map((name) => [name, context.host.env[name]]));
  for (const [name, value] of Object.entries(childEnv(named)))
    if (typeof value === 'string') context.readEnv(name, value);
}
