// Kills the process right after its nth change of a file's name or of a database, with no hook in the product.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

let left = Number(process.env.KILL_AT_CHANGE);

function count(owner, name, matters = () => true) {
  const real = owner[name];
  owner[name] = function (...args) {
    const result = real.apply(this, args);
    if (matters(...args) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return result;
  };
}

for (const name of ['renameSync', 'copyFileSync', 'linkSync', 'symlinkSync', 'rmSync', 'writeFileSync'])
  count(fs, name);
syncBuiltinESMExports();

const { dlopen } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  if (module.exports.databaseExecSync) count(module.exports, 'databaseExecSync', (sql) => sql.endsWith('COMMIT'));
};
