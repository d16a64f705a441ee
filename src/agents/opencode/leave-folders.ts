import { isInside, realPath } from '../../system/paths.ts';
import { onVacate } from '../../system/vacate.ts';
import type { OpenCodeServer } from './common/server.ts';

const LEAVE_MS = 10_000;

/**
 * OpenCode keeps an instance, with its own MCP and language servers, for each directory that it was ever asked about.
 * This ends those within a folder that is vacated. Their sessions are stored, and can go on later.
 */
export function leavingFolders(server: OpenCodeServer): OpenCodeServer {
  const entered = new Set<string>();
  const enter = (directory: string): string => (entered.add(directory), directory);
  const stopListening = onVacate((folder) => {
    const within = [...entered].filter((directory) => isInside(realPath(folder), realPath(directory)));
    for (const directory of within) entered.delete(directory);
    return Promise.allSettled(within.map((directory) => server.leave(directory, AbortSignal.timeout(LEAVE_MS))));
  });
  const { tools } = server;
  return {
    ...server,
    roster: (directory) => server.roster(enter(directory)),
    collect: (session, since) => (enter(session.directory), server.collect(session, since)),
    async openSession(request) {
      enter(request.directory);
      const session = await server.openSession(request);
      enter(session.directory);
      return session;
    },
    tools: { ...tools, run: (request, ...rest) => (enter(request.directory), tools.run(request, ...rest)) },
    close: () => (stopListening(), server.close()),
  };
}
