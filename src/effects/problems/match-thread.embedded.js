// Runs in a worker thread, and posts the named groups of each line that matches the pattern.
import('node:worker_threads').then(({ parentPort, workerData: { pattern, lines } }) => {
  const expression = new RegExp(pattern);
  parentPort.postMessage(lines.flatMap((line) => expression.exec(line)?.groups ?? []));
});
