import type { Key } from '../model/run/keys.ts';
import { boundReached, NO_USAGE, plus, usageIn, type Budget } from '../model/run/usage.ts';
import type { Attempt, Frame, Result, TryResult } from './frame.ts';

function overspent(budgets: readonly Budget[]): (Result & { status: 'failed' }) | undefined {
  const message = budgets.map(boundReached).find(Boolean);
  return message === undefined ? undefined : { status: 'failed', error: { message }, final: true };
}

/** Reaching a bound is never success, even where the failure of the step that reached it was passed over. */
export async function withBudget(
  { maxCost, maxTokens }: Pick<Budget, 'maxCost' | 'maxTokens'>,
  key: Key,
  frame: Frame,
  body: (frame: Frame) => Promise<Result>,
): Promise<Result> {
  if (maxCost === undefined && maxTokens === undefined) return body(frame);
  const budget: Budget = { key, maxCost, maxTokens, spent: NO_USAGE };
  const result = await body({ ...frame, budgets: [...frame.budgets, budget] });
  return (result.status === 'completed' && overspent([budget])) || result;
}

/** Makes a try that pays a model, and charges it to the budgets around it. */
export async function paying(
  { key, frame }: Attempt,
  body: (budgets: Budget[]) => Promise<TryResult>,
): Promise<TryResult> {
  const refusal = overspent(frame.budgets);
  if (refusal) return refusal;
  const result = await body(frame.budgets.map((budget) => ({ ...budget })));
  const usage = usageIn(frame.run.outputs.get(key));
  for (const payer of [frame.run, ...frame.budgets]) payer.spent = plus(payer.spent, usage);
  if (result.status !== 'completed' && result.status !== 'failed') return result;
  const failure = overspent(frame.budgets);
  return failure ? { ...failure, from: result.from } : result;
}
