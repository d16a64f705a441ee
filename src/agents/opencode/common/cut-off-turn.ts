import type { Spending, Usage } from '../../../model/run/usage.ts';

const CHARACTERS_A_TOKEN = 4;

/** A stored message of one session: a prompt, or a turn of the model. */
export type Said =
  | { characters: number }
  /** `reachedModel` is false where the provider refused the turn, or had not begun to answer it. */
  | { model: string; usage: Usage; at: number; reachedModel: boolean };

/**
 * OpenCode stores a turn's usage only when the turn and its tools have ended, though the provider charges for one that
 * was cut off. That is taken to have used what the turn before it did, or, as the first, what its prompt alone does.
 * `said` is oldest first, and `priceOf` gives dollars for a million tokens of input.
 */
export async function cutOffTurn(
  said: Said[],
  since: number,
  priceOf: (model: string) => Promise<number | undefined>,
): Promise<Spending[]> {
  const turns = said.filter((each) => 'model' in each);
  const last = turns.at(-1);
  if (!last?.reachedModel || last.at < since || last.usage.tokens > 0) return [];
  const { model } = last;
  const before = turns.findLast((turn) => turn.model === model && turn.usage.tokens > 0);
  if (before) return [{ ...before.usage, model }];
  const characters = said.reduce((sum, each) => sum + ('characters' in each ? each.characters : 0), 0);
  const tokens = Math.ceil(characters / CHARACTERS_A_TOKEN);
  return [{ tokens, cost: (tokens * ((await priceOf(model).catch(() => 0)) ?? 0)) / 1e6, model }];
}
