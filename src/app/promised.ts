/** The database's calls block, and a face is promised rejections rather than throws. */
export function promised<Arguments extends unknown[], Value>(
  work: (...values: Arguments) => Value,
): (...values: Arguments) => Promise<Value> {
  return (...values) => new Promise((done) => done(work(...values)));
}
