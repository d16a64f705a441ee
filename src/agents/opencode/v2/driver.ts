import type { Driver } from '../common/server.ts';

/** OpenCode 2. Its client loads only when a server starts. */
export const v2: Driver = {
  start: async (options) => (await import('./start.ts')).start(options),
  chat({ id, directory }, server) {
    // Without `--standalone` it would start a background service, which stays when the chat is closed.
    const through = server ? ['--server', server.url] : ['--standalone'];
    const env: Record<string, string> = server ? { OPENCODE_PASSWORD: server.password } : {};
    return { args: [directory, '--session', id, ...through], env };
  },
};
