import { expect, test } from 'vitest';
import { splitFrontMatter } from '../../src/agents/claude/front-matter.ts';
import { profileOf } from '../../src/agents/claude/profiles.ts';
import { permissionOf } from '../../src/agents/opencode/common/mcp-setup.ts';
import { sessionRules } from '../../src/agents/opencode/common/session-rules.ts';

const read = (head, readOnly = false) =>
  profileOf({ file: 'a.md', name: 'a', ...splitFrontMatter(`---\n${head}\n---\nBody.`) }, readOnly);
const names = (uses) => uses?.map(({ tool, pattern }) => (pattern === '*' ? tool : `${tool}:${pattern}`)).join();

test.each([
  ['tools: Read, Grep', 'read,grep'],
  ['tools: read Grep', 'read,grep'],
  ['tools: ["Read", Grep]', 'read,grep'],
  ['tools:\n- Read # for context\n- Grep', 'read,grep'],
  ['allowed-tools: "Read,Grep"', 'read,grep'],
  ['description: Use it when: a file is odd.\nuser: "Look"\n<example>\ntools:\n  - Read\n  - Grep', 'read,grep'],
  ['  description: *Bold* and: odd\n  tools: Read', 'read'],
  [
    'tools: Bash(git diff:*), Bash(npm test), Task(other), Write(docs/**)',
    'shell:git diff,shell:git diff *,shell:npm test',
  ],
  ['tools: mcp__chat__send, mcp__wiki', 'chat_send,wiki_*'],
  ['tools: []', ''],
  ['tools: *', undefined],
  ['tools: All tools', undefined],
  ['tools:', undefined],
])('%j allows %j', (head, allowed) => expect(names(read(head).tools?.allowed)).toBe(allowed));

test.each([
  ['disallowedTools: Write, Bash(rm *)', 'edit,shell:rm,shell:rm *'],
  ['tools: { read: true, bash: false }', 'shell'],
])('%j denies %j', (head, denied) => expect(names(read(head).tools?.denied)).toBe(denied));

test('what has no effect is named, and a limit that cannot be kept refuses the agent', () => {
  const hooks = 'hooks:\n  PreToolUse: [{ matcher: Bash }]';
  expect(read(`tools: Read, Write(docs/**)\n${hooks}`, true).notes).toEqual([
    expect.stringMatching(/not get.*: Write\(docs/),
    expect.stringMatching(/no effect here: hooks/),
  ]);
  expect(() => read(hooks)).toThrow(/a\.md is guarded by a PreToolUse hook/);
  expect(() => read('disallowedTools: Read(.env)')).toThrow('disallows Read(.env)');
  expect(() => read('maxTurns: many')).toThrow('"maxTurns"');
  expect(() => profileOf({ file: 'a.md', name: 'a', ...splitFrontMatter('---\ntools: Read\n') }, true)).toThrow(
    'no end',
  );
});

test("an agent's list never allows what the user's own rules deny or ask for", () => {
  const own = [
    ['*', 'allow'],
    ['chat_*', 'ask'],
    ['chat_drop', 'deny'],
  ].map(([name, effect]) => ({ name, resource: '*', effect }));
  const rules = [
    ...own,
    ...sessionRules(own as never, { readOnly: false, ...read('tools: mcp__chat, mcp__wiki__find') }),
  ];
  const effects = ['chat send', 'chat drop', 'wiki find', 'wiki edit'].map((words) =>
    permissionOf({ rules, policies: [] } as never, ...(words.split(' ') as [string, string])),
  );
  expect(effects).toEqual(['ask', 'deny', 'allow', 'deny']);
});
