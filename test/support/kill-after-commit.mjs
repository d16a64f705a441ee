// Wraps libSQL's native addon as it loads, so that the product needs no hook for tests.
let left = Number(process.env.BATON_KILL_AFTER_COMMIT);
const { dlopen } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  const exec = module.exports.databaseExecSync;
  if (!exec) return;
  module.exports.databaseExecSync = function (sql) {
    exec.call(this, sql);
    if (sql.endsWith('COMMIT') && --left === 0) process.kill(process.pid, 'SIGKILL');
  };
};
