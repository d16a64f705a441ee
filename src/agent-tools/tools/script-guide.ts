export const SCRIPT_GUIDE = `A script pays off when one job splits into many agent calls. Do a small task yourself.

It is plain JavaScript with no imports, types, files or network. It may await and return at the top level.
  export const meta = { name: "find-todos", description: "…", phases: ["Scan", "Sum up"] };
  phase("Scan");
  const notes = await parallel(args.files.map((file) => () => agent("List the TODOs in " + file, { label: file })));
  phase("Sum up");
  return agent("Group these by theme: " + JSON.stringify(notes.filter(Boolean)));
meta holds only literal values. It may also set maxCost (dollars), maxTokens, timeout (such as '30m') and overlap.

agent(prompt, { label, phase, schema, model, effort, write }): gives the answer's text, or with a JSON Schema its data, or null if it failed. The run is marked with the count of such failures, and fails if no agent answered. The agent knows only its prompt, and can only read. With write: true it edits in a git worktree, and gives { text, structured, branch, changed, files }.
merge(results): brings the branches of writing agents into the workspace. Check its { merged, conflicts, skipped, error }.
parallel(functions): runs functions, not promises, side by side. One that throws gives null.
pipeline(items, ...stages): each item goes through the stages at its own pace. A stage gets (previous, item, index).
mcp.<server>.<tool>(args), mcp.call(server, tool, args), mcp.servers(), mcp.tools(server): use a tool with no model. They throw on failure. Prefer them, and plain code, wherever no judgement is needed.
workflow(id, args): runs a saved workflow, and gives its result.
spawnSession({ prompt, agent, worktree }), then sendToSession(session, text), sessionStatus, waitSession, cancelSession: an agent that keeps its conversation.
setTimeout, clearTimeout: timers that outlast a crash.
phase(title), log(text): progress for the person. budget.total, budget.spent(), budget.remaining(): tokens.
args: the value of args_json. Put times and seeds there, since Date.now(), new Date() and Math.random() throw.

The person reads the script before it starts, so keep it short and plain.`;
