import { LRUCache } from 'lru-cache';

/** Memoizes promises by key, in an LRU cache. One that rejects is forgotten. */
export class Memo<Value> {
  readonly #answers: LRUCache<string, Promise<Value>>;

  /** With `ttl`, an answer is kept for that many milliseconds. */
  constructor(ttl?: number) {
    this.#answers = new LRUCache({ max: 32, ttl });
  }

  clear(): void {
    this.#answers.clear();
  }

  delete(key: string): void {
    this.#answers.delete(key);
  }

  get(key: string, find: () => Promise<Value>): Promise<Value> {
    let answer = this.#answers.get(key);
    if (!answer) {
      this.#answers.set(key, (answer = find()));
      answer.catch(() => this.#answers.delete(key));
    }
    return answer;
  }
}
