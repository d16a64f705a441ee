import { fileURLToPath } from 'node:url';

/** An entry for `mcp` in OpenCode's configuration. Its tools are `send`, `lines`, `fail` and `hang`. */
export const mcpServer = {
  type: 'local',
  command: [process.execPath, fileURLToPath(new URL('./mcp-server.mjs', import.meta.url))],
};
