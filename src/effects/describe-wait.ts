import { asText } from '../model/json.ts';
import type { Wait, Waiting } from '../model/run/events.ts';
import { maskQuestion } from '../model/run/mask-question.ts';
import { linkTo } from '../model/run/question-link.ts';
import { askerOf } from '../views/labels.ts';
import type { EffectHandler, EffectHost } from './context.ts';

export function waitOf({ root, linkScheme }: EffectHost, runId: string, waiting: Waiting): Wait {
  const { key, kind, message } = waiting;
  return { message, kind, step: askerOf(waiting), link: linkTo(linkScheme, { root, runId, key }) };
}

/** The message is about to leave the machine, so it says no more than the Inbox does. */
export const describeWait: EffectHandler<'describeWait'> = {
  run({ waiting }, context) {
    const shown = maskQuestion(waiting, (text) => context.mask(asText(text)));
    return Promise.resolve(waitOf(context.host, context.runId, shown));
  },
};
