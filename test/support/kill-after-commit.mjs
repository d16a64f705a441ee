// Wraps libSQL's native addon as it loads, so that the product needs no hook for tests.
let left = Number(process.env.BATON_KILL_AFTER_COMMIT);
const { dlopen } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  const { databaseExecSync: exec, databasePrepareSync: prepare, statementRun: run } = module.exports;
  if (!exec) return;
  // A heartbeat comes by the clock, so counting it would move the kill on a slow machine.
  const heartbeats = new WeakSet();
  module.exports.databasePrepareSync = function (sql) {
    const statement = prepare.call(this, sql);
    if (sql.includes('SET beat = beat + 1')) heartbeats.add(statement);
    return statement;
  };
  module.exports.statementRun = function (values) {
    if (heartbeats.has(this)) left++;
    return run.call(this, values);
  };
  module.exports.databaseExecSync = function (sql) {
    exec.call(this, sql);
    if (sql.endsWith('COMMIT') && --left === 0) process.kill(process.pid, 'SIGKILL');
  };
};
