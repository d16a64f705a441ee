import { LRUCache } from 'lru-cache';

/** Remembers the latest answers by key, and no failure. */
export class Memo<Value> {
  readonly #answers = new LRUCache<string, Promise<Value>>({ max: 32 });

  get(key: string, find: () => Promise<Value>): Promise<Value> {
    let answer = this.#answers.get(key);
    if (!answer) {
      this.#answers.set(key, (answer = find()));
      answer.catch(() => this.#answers.delete(key));
    }
    return answer;
  }
}
