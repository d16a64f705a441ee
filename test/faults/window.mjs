// A process that stands for an editor's window: it takes up lost runs, and does what its parent asks.
import process from 'node:process';
import { openApp } from '../../src/app/open-app.ts';

const [root, firstOffset] = process.argv.slice(2);
const { now } = Date;
let offset = Number(firstOffset);
Date.now = () => now() + offset;

const app = await openApp({ root, env: process.env, recover: true });
const methods = { ...app, setClock: async (ms) => void (offset = ms) };
process.on('message', ({ id, method, args }) =>
  methods[method](...args).then(
    (value) => process.send({ id, ok: true, value }),
    (error) => process.send({ id, ok: false, code: error.code, message: error.message }),
  ),
);
// A full disk sends no signal. Unheard, this one would be taken for an exit by a library's clean-up.
process.on('SIGXFSZ', () => {});
process.on('disconnect', () => process.exit());
process.send({ id: 0, ok: true });
