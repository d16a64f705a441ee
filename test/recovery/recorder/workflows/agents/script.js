export const meta = { name: 'script', phases: ['Ask', { title: 'Write', model: 'm2' }] };

phase('Ask');
const schema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
const [counted, ...twice] = await parallel([
  () => agent('Count.', { label: 'count', agent: 'plan', model: 'm2', effort: 'low', schema }),
  () => agent('Twice.'),
  () => agent('Twice.'),
]);
const session = await spawnSession({ prompt: 'Chat.', agent: 'plan', model: 'm1' });
await sendToSession(session, 'Chat on.');
const chat = await waitSession(session);
const servers = await mcp.servers();
const tools = await mcp.tools('test');
const { sent } = await mcp.test.send({ text: 'hi', count: 2 });

phase('Write');
const { merged } = await merge(await agent(`Write ${args.name}.`, { write: true }));
const first = await workflow('gate', { name: 'first', waits: false });
const second = await workflow('gate', { name: 'second', waits: true });
const last = await agent(`Finish ${args.name}.`);
return [counted, twice, chat.text, servers, tools.length, sent, merged[0].files, first.stdout, second.stdout, last];
