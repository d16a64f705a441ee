/** Front ends get a rejected promise, never a synchronous throw, though database calls are synchronous. */
export function promised<Arguments extends unknown[], Value>(
  work: (...values: Arguments) => Value,
): (...values: Arguments) => Promise<Value> {
  return (...values) => new Promise((done) => done(work(...values)));
}
