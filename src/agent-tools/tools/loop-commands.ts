import { BatonError } from '../../model/errors.ts';
import { shortId } from '../../model/run/summary.ts';
import type { SlashCommand } from '../tool.ts';

/** `name` is the loop's workflow id. A loop takes minutes, so the command returns as soon as it has begun. */
export function loopCommand(name: string, description = 'Work at a goal until it is verified'): SlashCommand {
  return {
    name,
    description: `Baton: ${description}`,
    async run(line, { app }) {
      const goal = line.trim().replace(/^"([^"]*)"$|^'([^']*)'$/, '$1$2');
      if (!goal.trim()) throw new BatonError('bad-usage', `Write it as: /${name} <goal>`);
      const runId = await app.start({ workflow: name, inputs: { goal }, source: 'agent' });
      return [
        `Started ${name} as run ${runId}. It works in sessions of its own until its verifier is satisfied.`,
        'Progress: .opencode/loops/current.md',
        `Status, and anything that it asks: /workflow status ${shortId(runId)}`,
        `Cancel: /workflow cancel ${shortId(runId)}`,
      ].join('\n');
    },
  };
}
