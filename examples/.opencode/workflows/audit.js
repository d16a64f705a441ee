export const meta = {
  name: 'audit',
  description: 'Have agents read files side by side, and fix what they find',
  phases: [
    { title: 'List', detail: 'Choose the files to read' },
    { title: 'Read', detail: 'One agent for each file' },
    { title: 'Fix', detail: 'Only with { "fix": true }. Each fix gets a branch, which is then merged' },
  ],
};

// All of `args` is optional:
//   { "about": "what to look for", "fix": true, "files": ["src/a.js"] }
// In place of "files", an MCP tool that gives { files } can choose them:
//   { "from": { "server": "…", "tool": "…", "args": {} } }
const {
  about = 'errors that are caught and ignored',
  fix,
  files: given,
  from,
} = typeof args === 'string' ? { about: args } : (args ?? {});

const FILES = {
  type: 'object',
  properties: { files: { type: 'array', items: { type: 'string' }, maxItems: 12 } },
  required: ['files'],
};
const VERDICT = {
  type: 'object',
  properties: { faults: { type: 'array', items: { type: 'string' } } },
  required: ['faults'],
};

async function list() {
  if (given) return { files: given };
  if (from) return mcp.call(from.server, from.tool, from.args);
  return agent(`Name up to 12 source files that are most likely to have ${about}.`, {
    label: 'Choose files',
    schema: FILES,
  });
}

phase('List');
const files = (await list())?.files;
if (!files) throw new Error('The files could not be listed.');

phase('Read');
const verdicts = await parallel(
  files.map((file) => () => agent(`Read ${file} and list its ${about}.`, { label: file, schema: VERDICT })),
);
const unread = files.filter((_, index) => verdicts[index] === null);
const findings = files
  .map((file, index) => ({ file, faults: verdicts[index]?.faults ?? [] }))
  .filter(({ faults }) => faults.length > 0);
log(`${findings.length} of ${files.length} files have faults`);
if (!fix) return { findings, unread };

phase('Fix');
const fixes = await parallel(
  findings.map(
    ({ file, faults }) =>
      () =>
        agent(`Change ${file}, and no other file, to mend this:\n${faults.join('\n')}`, {
          label: `Fix ${file}`,
          write: true,
        }),
  ),
);
return { findings, unread, ...(await merge(fixes)) };
