import { isRunning, lines } from '../recovery/scene.ts';
import { sh } from '../support/steps.ts';

/** Listens a moment after it starts, logs each request, and exits on `/die`. It adds its id to `pids` in the workspace. */
export const SERVER = {
  'server.cjs': `require('fs').appendFileSync(process.env.PIDS ?? 'pids', process.pid + '\\n');
    const server = require('http').createServer((request, response) => {
      console.log('asked for ' + request.url);
      if (request.url === '/die') process.exit(3);
      response.statusCode = request.url === '/missing' ? 404 : 200;
      response.end('hello from ' + process.cwd());
    });
    const say = () => console.log('Local: \\x1b[36mhttp://127.0.0.1:\\x1b[1m' + server.address().port + '\\x1b[0m/');
    setTimeout(() => server.listen(Number(process.argv[2] ?? 0), '127.0.0.1', say), 150);`,
};

/** With no port, the server chooses one and prints it. */
export const serving = (port = undefined, more = {}) =>
  sh('dev', `node server.cjs ${port ?? ''}`, { background: true, ready: port ? { port } : { log: 'Local:' }, ...more });

export const visit = (id = 'visit', more = {}) => ({ id, type: 'http', url: '{{steps.dev.url}}', ...more });
export const get = async (url) => (await fetch(url)).text();
export const living = (ws, file = 'pids') => lines(ws, file).filter(isRunning);
