import { member } from '../json.ts';
import type { Key } from './keys.ts';

/** Tokens used by models, and their cost. `cost` is in dollars. */
export type Usage = { tokens: number; cost: number };

/** Usage as it is recorded, with the model that it was of, as `provider/model`, where that is known. */
export type Spending = Usage & { model?: string };

export const NO_USAGE: Usage = { tokens: 0, cost: 0 };

/** What the steps within `key` may spend, and what those that have ended spent. */
export type Budget = { key: Key; maxTokens?: number; maxCost?: number; spent: Usage };

/** Rounds away floating-point error, which could otherwise decide whether a bound is reached. */
export function plus(one: Usage, other: Usage, sign: 1 | -1 = 1): Usage {
  return { tokens: one.tokens + sign * other.tokens, cost: Math.round((one.cost + sign * other.cost) * 1e9) / 1e9 };
}

export function usageIn(output: unknown): Usage {
  return { tokens: Number(member(output, 'tokens') ?? 0), cost: Number(member(output, 'cost') ?? 0) };
}

export function formatCost(cost: number): string {
  return `$${cost > 0 && cost < 0.01 ? Number(cost.toPrecision(2)).toFixed(9).replace(/0+$/, '') : cost.toFixed(2)}`;
}

/** Empty where nothing was used. A model with no prices costs nothing, so only its tokens show. */
export function formatUsage({ tokens, cost }: Usage = NO_USAGE): string {
  const count = tokens < 10_000 ? String(tokens) : `${Math.round(tokens / 1000)}k`;
  return [cost > 0 && formatCost(cost), tokens > 0 && `${count} tokens`].filter(Boolean).join(', ');
}

/** Says which bound has been reached, if any has. */
export function boundReached({ maxTokens, maxCost, spent }: Budget): string | undefined {
  if (maxCost !== undefined && spent.cost >= maxCost)
    return `The bound of ${formatCost(maxCost)} was reached, with ${formatCost(spent.cost)} spent. Raise "maxCost" to allow more.`;
  if (maxTokens !== undefined && spent.tokens >= maxTokens)
    return `The bound of ${maxTokens} tokens was reached, with ${spent.tokens} used. Raise "maxTokens" to allow more.`;
  return undefined;
}

/** Whether a step's error is that of `boundReached`. */
export const isBoundError = (error: string | undefined): boolean => /^The bound of .+ was reached, /.test(error ?? '');
