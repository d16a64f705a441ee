import { BatonError } from '../../model/errors.ts';
import { asText, type JsonObject } from '../../model/json.ts';
import type { ToolContext } from '../tool.ts';

/**
 * Needs the person's consent, since a loop's `check` runs outside the agent's permissions, and its bounds limit
 * spending.
 */
export async function requireLoopConsent(context: ToolContext, id: string, params: JsonObject = {}): Promise<void> {
  if (!id.startsWith('loop-')) return;
  const { loop, inputs } = await context.app.definition(id);
  const changed = ['check', 'maxRounds', 'maxCost'].filter(
    (name) => loop && name in params && asText(params[name]!) !== asText(inputs[name]!.default!),
  );
  if (changed.length === 0) return;
  const lines = changed.map((name) => `${name}: ${JSON.stringify(params[name])}`);
  const lead = `An agent wants to run ${id} with these settings. A check is a shell command, which runs as you.`;
  const confirmation = await context.confirm([lead, ...lines].join('\n'));
  if (confirmation !== 'yes')
    throw new BatonError(
      'needs-person',
      `A person must agree to a loop's ${changed.join(' and ')}, and none did, so nothing ran. "goal" alone needs no consent.`,
    );
}
