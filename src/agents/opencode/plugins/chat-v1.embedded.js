// Runs in a guided chat on OpenCode 1, and loads the plugin that offers Baton's tools.
export default {
  id: 'baton-chat',
  server: async (input, { index, ...options }) => (await import(index)).createWorkflowPlugin(options)(input),
};
