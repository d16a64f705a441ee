import type { Question, Report } from '../model/run/events.ts';
import type { StepView } from '../model/run/fold-run.ts';
import { labelOf, stepKeyOf, withParents, type Key } from '../model/run/keys.ts';
import { titleOf } from '../views/labels.ts';

/** Gives the questions in scripts' calls and in rounds their titles, since a list of questions is shown without the run's steps. */
export class CallTitles {
  private readonly calls = new Map<Key, Pick<StepView, 'detail'>>();

  learn(event: Report): void {
    if (event.type === 'detail' && event.name === 'call') this.calls.set(event.key, { detail: { call: event.value } });
    else if (event.type === 'detail' && event.name === 'max')
      this.calls.set(event.key, { detail: { max: event.value } });
    else if (event.type === 'stepEnded') this.calls.delete(event.key);
  }

  titled(key: Key, question: Question): Question {
    const step = stepKeyOf(key);
    if (!withParents(step).some((each) => this.calls.has(each))) return question;
    const title = titleOf(step, { at: (each) => this.calls.get(each) });
    return this.calls.get(step)?.detail?.call || title !== labelOf(step) ? { ...question, title } : question;
  }
}
