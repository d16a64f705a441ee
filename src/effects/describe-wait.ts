import type { Wait, Waiting } from '../model/run/events.ts';
import { labelOf } from '../model/run/keys.ts';
import { linkTo } from '../model/run/question-link.ts';
import type { EffectHandler, EffectHost } from './context.ts';

export function waitOf({ root, linkScheme }: EffectHost, runId: string, { key, kind, message }: Waiting): Wait {
  return { message, kind, step: labelOf(key), link: linkTo(linkScheme, { root, runId, key }) };
}

/** The message is about to leave the machine, so it says no more than the Inbox does. */
export const describeWait: EffectHandler<'describeWait'> = {
  run: ({ waiting }, context) =>
    Promise.resolve(waitOf(context.host, context.runId, { ...waiting, message: context.mask(waiting.message) })),
};
