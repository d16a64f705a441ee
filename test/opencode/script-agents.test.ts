import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { asRepository } from '../git/repository.ts';
import { scene } from '../scripts/scene.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';

vi.setConfig({ testTimeout: 180_000 });

const file = (name, head = '') => `---\nname: ${name}\n${head}\n---\nYou are ${name}.\n`;
const PROJECT = {
  'review/any-name.md':
    `\uFEFF${file('reviewer', 'description: Use when: code changed\ntools: Read, Bash(touch:*)\nmodel: m2')}`.replaceAll(
      '\n',
      '\r\n',
    ),
  'careful.md': file('careful', 'disallowedTools: [Write, Edit]'),
  'plan.md': file('plan', 'permissionMode: plan'),
  'apart.md': file('apart', 'isolation: worktree'),
  'brief.md': file('brief', 'maxTurns: 2'),
  'dear.md': file('dear', 'model: nonesuch'),
};
const bash = (command) => call('bash', { command, description: 'Run' });

describe.each(VERSIONS)('on OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode({ permission: { bash: { '*': 'allow', 'touch secret*': 'deny' } } }, version);
  afterAll(() => opencode.close());
  const { model, nameOf } = opencode;
  const { ws, run, value } = scene(opencode.env, afterAll);
  for (const [name, text] of Object.entries(PROJECT)) ws.write(`.claude/agents/${name}`, text);
  const home = join(ws.env.HOME, '.claude/agents');
  mkdirSync(home, { recursive: true });
  for (const name of ['mine', 'careful']) writeFileSync(join(home, `${name}.md`), file(name, 'tools:\n  - Grep'));
  asRepository(ws);
  const editing = { editsWorkspace: true };

  test("Claude Code's agents, and those in .claude/agents, have their own prompts, models and tools", async () => {
    const names = ['Explore', 'Plan', 'general-purpose', 'reviewer', 'careful', 'mine', 'plan'];
    const source = `return Promise.all(${JSON.stringify(names)}.map((agentType) => agent('As ' + agentType + '.', { agentType })))`;
    const report = await run(source, editing);
    expect(report.value).toEqual(names.map(() => 'ok'));
    expect((await (await ws.app()).log(report.runId, report.calls[0].key, 0)).text).toContain('It runs no commands.');
    const [explore, plan, general, reviewer, careful, mine, ownPlan] = names.map(
      (name) => model.requests(`As ${name}.`)[0],
    );
    for (const { tools } of [explore, plan, ownPlan]) expect(tools.toSorted()).toEqual(['glob', 'grep', 'read']);
    expect([explore.system, plan.system, ownPlan.system, reviewer.system]).toEqual(
      ['You explore', 'You plan', 'You are plan.', 'You are reviewer.'].map((words) => expect.stringContaining(words)),
    );
    const [shell, subagent] = [nameOf('bash'), nameOf('task')];
    expect(general.tools).toEqual(expect.arrayContaining(['write', shell, subagent]));
    expect([reviewer.model, reviewer.tools.toSorted(), mine.tools]).toEqual(['m2', ['read', shell].sort(), ['grep']]);
    expect(careful.tools.filter((tool) => ['write', 'edit', subagent, shell].includes(tool))).toEqual([shell]);
  });

  test("an agent gets no more than its list, the user's rules and the call allow, in a session's later prompts too", async () => {
    model.on('Try all', bash('touch allowed'), bash('mkdir other'), bash('touch secret'), 'Tried.');
    const source = `const child = await spawnSession({ prompt: 'Begin', agent: 'reviewer' });
      await sendToSession(child, 'Try all');
      await agent('Only read', { agentType: 'reviewer', model: 'm1' });
      return (await waitSession(child)).text`;
    expect(await value(source)).toBe('Tried.');
    expect(['allowed', 'other', 'secret'].map(ws.exists)).toEqual([true, false, false]);
    expect(model.requests('Only read')).toMatchObject([{ tools: ['read'], model: 'm1' }]);
  });

  test('an agent keeps to its own isolation and maxTurns, and the failure marks the run', async () => {
    model.on('Write apart', call('write', { filePath: 'apart.txt', content: 'x' }), 'Written.');
    const look = call('glob', { pattern: '*' });
    model.on('Go on and on', look, look, { text: 'Late', until: never });
    const source = `return Promise.all([agent('Write apart', { agentType: 'apart' }), agent('Go on and on', { agentType: 'brief' })])`;
    const report = await run(source, editing);
    expect(report).toMatchObject({ status: 'completed', failures: 1, value: ['Written.', null] });
    expect([ws.exists('apart.txt'), report.calls[1].error]).toEqual([
      false,
      expect.stringContaining('"maxTurns" of 2'),
    ]);
  });

  test.for([
    ['a login', `agent('No login')`, /answered 401: Bad key.*opencode auth login.*line 2 of/],
    ['credit', `agent('No credit', { write: true })`, /credit balance/],
    ['a model at the provider', `agent('No model')`, /answered 404/],
    ['an agent', `agent('x', { agentType: 'reviwer' })`, /no agent "reviwer".*Did you mean "reviewer"/],
    ['a model', `agent('x', { model: 'nonesuch' })`, /no model "nonesuch"/],
    ["an agent's model", `agent('x', { agentType: 'dear' })`, /no model "nonesuch"/],
    ['a login, in a workflow that it calls', `workflow('asks')`, /answered 401/],
    [
      'a login, in a session that nothing waits for',
      `spawnSession('Hang').then(() => spawnSession('No login'))`,
      /401/,
    ],
  ])('the lack of %s fails the script, though another call worked', async ([, failing, reason]) => {
    ws.define('asks', [{ id: 'ask', type: 'agent', prompt: 'No login' }]);
    model.on('Hang', { until: never });
    model.on('No login', { status: 401, text: 'Bad key' });
    model.on('No credit', { status: 400, text: 'Your credit balance is too low' });
    model.on('No model', { status: 404, text: 'Not found' });
    const report = await run(`await agent('Fine');\nawait parallel([() => ${failing}]); return '0 faults'`);
    expect([report.status, report.error]).toEqual(['failed', expect.stringMatching(reason)]);
  });

  test('a script whose agents and sessions all failed fails, whatever else worked', async () => {
    model.on('Refused', { status: 400, text: 'The prompt is too odd' });
    const report = await run(
      `await workflow('echo', { x: 1 }); await spawnSession('Refused'); await agent('Refused too'); return 0`,
    );
    expect(report.error).toMatch(/All 2 of the script's agent calls failed. The first: .*too odd/);
  });
});
