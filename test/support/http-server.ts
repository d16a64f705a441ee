import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server on loopback for one test. It keeps the requests, and answers `{}` unless `answer` does. */
export async function httpServer(answer = (request, response) => response.end('{}'), atEnd = onTestFinished) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const bytes = await buffer(request);
    requests.push(Object.defineProperty({ method, url, headers, body: bytes.toString() }, 'bytes', { value: bytes }));
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, server };
}
