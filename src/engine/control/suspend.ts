import { parseBoolean } from '../../language/inputs.ts';
import { asText, isObject, member } from '../../model/json.ts';
import { labelOf } from '../../model/run/keys.ts';
import { passwordsIn } from '../../model/secrets/fields.ts';
import { answerSchema, takesFeedback, withOptionalFeedback } from '../../model/workflow/answer-schema.ts';
import { ask } from '../ask.ts';
import { isHalted, type Try } from '../frame.ts';
import { mergeChecks } from '../merge-warning.ts';
import { since } from '../revision.ts';

export const suspend: Try<'suspend'> = async ({ step, key, frame }, { message }) => {
  const goesOn = step.onReject === 'continue' && frame.run.revision >= since.feedback;
  const written = step.resumeSchema && answerSchema(step.resumeSchema);
  const schema = written && goesOn ? withOptionalFeedback(written) : written;
  const checks = mergeChecks({ step, key, frame });
  const warnings = checks.length > 0 ? (await Promise.all(checks)).filter(Boolean) : [];
  if (checks.length > 0 && isHalted(frame.scope)) return { status: 'cancelled' };
  const asked = asText(message ?? step.description ?? `Approve "${labelOf(key)}" to go on.`);
  frame.run.runtime.approving?.(key, frame.place?.worktree?.dir);
  const answer = await ask(frame, key, {
    kind: 'approval',
    message: [asked, ...warnings].join('\n\n'),
    schema,
    ...(goesOn && { goesOn }),
  });
  if (!answer) return { status: 'cancelled' };
  const values = passwordsIn(schema, answer.data);
  if (values.length > 0) frame.run.runtime.report({ type: 'secrets', key, values });
  const approved =
    answer.choice === 'approve' && parseBoolean(asText(member(answer.data, 'approved') ?? true)) !== false;
  const given = answer.data ?? { approved };
  const blank = goesOn && takesFeedback(schema) && { feedback: '' };
  const data = (goesOn || !approved) && isObject(given) ? { ...blank, ...given, approved } : given;
  const output = { resumed: true, data };
  if (!approved && goesOn) frame.run.runtime.report({ type: 'detail', key, name: 'rejected', value: true });
  if (approved || step.onReject === 'continue') return { status: 'completed', output };
  frame.run.cancel(`Rejected at "${labelOf(key)}".`);
  return { status: 'cancelled', output };
};
