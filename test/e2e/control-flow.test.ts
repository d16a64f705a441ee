import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { freePort } from '../support/free-port.ts';
import { httpServer } from '../support/http-server.ts';
import { sh } from '../support/steps.ts';
import { chooseOption, drag, press, type, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const ws = workspace({}, {}, afterAll);
const condition = "{{steps.branch.stdout == 'main'}}";
ws.define('ship', {
  name: 'Deliver',
  steps: [sh('branch', 'echo topic'), sh('deploy', './deploy.sh', { condition }), sh('tell', 'echo done')],
});

const api = await httpServer(({ url }, response) => {
  const page = Number(url.split('=')[1]);
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ rows: [`row ${page}`], next: page < 200 ? page + 1 : null }));
}, afterAll);
ws.define('paging', [
  {
    id: 'pages',
    type: 'repeat',
    until: '{{!steps.get.body.next}}',
    max: 500,
    runSteps: [{ id: 'get', type: 'http', method: 'GET', url: `${api.url}/?page={{previous.get.body.next ?? 1}}` }],
  },
  sh('tell', 'echo {{steps.pages.rounds}} pages'),
]);
ws.define('revise', [
  {
    id: 'refine',
    type: 'repeat',
    until: '{{steps.gate.data.approved}}',
    max: 5,
    runSteps: [
      sh('draft', "echo {{previous.gate.data.feedback ?? 'first'}} >> drafts"),
      { id: 'gate', type: 'suspend', message: 'Good?', onReject: 'continue', resumeSchema: { feedback: 'string' } },
    ],
  },
]);
const triage = {
  steps: [
    sh('sort', 'echo docs'),
    {
      id: 'route',
      type: 'branch',
      cases: [
        { id: 'bug', when: '{{steps.sort.stdout == "bug"}}', runSteps: [sh('find', 'true'), sh('fix', 'true')] },
        { id: 'docs', when: '{{steps.sort.stdout == "docs"}}', runSteps: [sh('write', 'echo written')] },
        { id: 'other', runSteps: [sh('file', 'true')] },
      ],
    },
    sh('tell', 'echo {{steps.route.case}}'),
  ],
};
ws.define('triage', triage);
ws.define('unsorted', [sh('sort', 'echo spam'), { ...triage.steps[1], cases: triage.steps[1].cases.slice(0, 2) }]);
ws.define('matrix', [
  {
    id: 'cells',
    type: 'iterator',
    items: { os: ['linux', 'mac'], node: [20, 22] },
    failFast: false,
    failOnError: false,
    runSteps: [sh('check', 'test {{inputs.item.os}}{{inputs.item.node}} != mac20')],
  },
  sh('report', 'echo {{steps.cells.failed}}'),
]);
const site = `http://127.0.0.1:${await freePort()}/`;
ws.write(
  'serve.cjs',
  `require('http').createServer(({ url }, out) => {
    console.log('asked for', url);
    out.end('hello', () => url === '/crash' && process.exit(3));
  }).listen(${new URL(site).port}, '127.0.0.1');`,
);
ws.define('preview', [
  sh('serve', 'node serve.cjs', { background: true, ready: site }),
  { id: 'gate', type: 'suspend', message: 'Does it look right?' },
]);
ws.define('forms', [{ id: 'each', type: 'iterator', items: ['linux', 'mac'], runSteps: [sh('serve', 'true')] }]);
ws.define('poll', [
  {
    id: 'again',
    type: 'repeat',
    until: '{{steps.check.stdout}}',
    max: 2,
    onMax: 'continue',
    delay: '10ms',
    runSteps: [sh('check', 'test {{inputs.index}} != 0', { failOnError: false })],
  },
]);
ws.define('scratch', [sh('sort', 'echo bug')]);

const vscode = editorForFile({ workspace: ws.root });
const { canvas, node, nodeIs, button, inspector } = vscode;
const keys = (...names) => press(vscode.page, ...names);
const arm = (id) => canvas().locator(`[data-arm="${id}"]`);
const focusIsOn = (id) => canvas().locator(`.react-flow__node[data-id="${id}"]:focus`).waitFor();

let theme: 'dark' | 'light' = 'dark';
async function lookInBoth(name) {
  expect(await canvas().locator('.banner[role="alert"]').allTextContents()).toEqual([]);
  await vscode.look(`${name}-${theme}`);
  await vscode.setTheme((theme = theme === 'dark' ? 'light' : 'dark'));
  await canvas().locator(`body.vscode-${theme}`).waitFor({ state: 'attached' });
  await vscode.look(`${name}-${theme}`);
}

async function run(title) {
  await vscode.open(title);
  await button('Run').click();
}

async function expand(...texts) {
  for (const text of texts) {
    const row = vscode.row('Runs', text);
    if ((await row.getAttribute('aria-expanded')) === 'false') await row.locator('.monaco-tl-twistie').click();
  }
}

beforeAll(() => vscode.openViewContainer('Baton'));

test('a skipped step says why, on the canvas and in the Runs view', async () => {
  const reason = `steps.branch.stdout is "topic", so ${condition} is false`;
  await run('Deliver');
  await vscode.nodeIs('tell', 'completed');
  await vscode.node('deploy').getByText(reason.replace('steps.', '')).click();
  expect(await vscode.canvas().getByLabel('Why it was skipped').textContent()).toBe(reason);
  await expand('Completed');
  await vscode.row('Runs', reason).waitFor();
  await lookInBoth('skipped');
});

test('200 pages of an API, of which any round can be shown', async () => {
  await run('paging');
  await node('tell').getByText('echo 200 pages').waitFor();
  expect(api.requests.length).toBe(200);
  await node('pages').getByText('at most 500, until !steps.get.body.next').waitFor();
  await node('pages/get').getByText('page=200').waitFor();
  await typeInto(node('pages').getByRole('textbox', { name: 'Round' }), '37');
  await node('pages/get').getByText('page=37').waitFor();
  await vscode.inspect('pages/get');
  await keys('[');
  await inspector()
    .getByText(/page=36$/)
    .first()
    .waitFor();
  await expand(/paging|Completed/, '200 rounds', 'Round 1');
  await lookInBoth('repeat-pages');
});

test('a repeat says that it stopped short, and leads to a failure in another round', async () => {
  await run('poll');
  await node('again').getByText('not met').waitFor();
  await node('again').getByText('10ms apart').waitFor();
  await vscode.inspect('again');
  await vscode.look('repeat-unmet');
  await inspector().getByRole('region', { name: 'Failures in other rounds' }).getByText('Round 1: check').click();
  await nodeIs('again/check', 'failed');
});

test('three rounds of feedback, on the canvas and in the Inbox, with a reload in between', async () => {
  await run('revise');
  await typeInto(canvas().getByRole('textbox', { name: 'feedback' }), 'shorter');
  await button('Reject').click();
  await node('refine').getByText('of 2').waitFor();
  await nodeIs('refine/gate', 'suspended');

  await vscode.reloadWindow();
  await node('refine/draft').getByText('shorter').waitFor();
  await vscode.choose('Reject', 'revise › refine › round 2 › gate');
  await typeInto(vscode.inbox().getByRole('textbox', { name: 'feedback' }), 'warmer', 'Enter');
  await expect.poll(() => ws.read('drafts')).toBe('first\nshorter\nwarmer\n');
  await vscode.runCommand('View: Hide Panel');
  await node('refine/draft').getByText('warmer').waitFor();
  await nodeIs('refine/gate', 'suspended');
  await canvas().getByText('refine › round 3 › gate is waiting for you').waitFor();
  await nodeIs('refine', 'suspended');
  await button('Earlier round').click();
  await node('refine/gate').getByText('rejected').waitFor();
  await lookInBoth('repeat-feedback');
  await button('Approve').click();
  await nodeIs('refine', 'completed');
  await node('refine').getByText('of 3').waitFor();
});

test('triage into three arms lights the one taken', async () => {
  await run('triage');
  await nodeIs('tell', 'completed');
  const taken = await Promise.all(['bug', 'docs', 'other'].map((id) => arm(`route/${id}`).getAttribute('data-taken')));
  expect(taken).toEqual(['no', 'yes', 'no']);
  await nodeIs('route/docs/write', 'completed');
  await nodeIs('route/bug/fix', 'skipped');
  await lookInBoth('branch');
  await vscode.inspect('route/bug');
  await inspector().getByText('it does not hold').waitFor();
  await vscode.look('branch-case');
  await button('Flow left to right').click();
  await canvas().locator('[data-direction="right"]').waitFor();
  await vscode.inspect('route');
  await inspector().getByRole('tab', { name: 'Settings' }).click();
  await vscode.look('branch-right');
  await keys('Control+s');
});

test('a branch that takes no case passes over every arm', async () => {
  await run('unsorted');
  await nodeIs('route', 'completed');
  await nodeIs('route/bug/fix', 'skipped');
  await nodeIs('route/docs/write', 'skipped');
});

test('a matrix names its failing cell, and the run goes on', async () => {
  await run('matrix');
  await nodeIs('report', 'completed');
  await nodeIs('cells', 'failed');
  await node('report').getByText('echo true').waitFor();
  await node('cells').getByText('4 of 4, 1 failed').waitFor();
  await node('cells/check').getByText('mac, 20').waitFor();
  await vscode.inspect('cells');
  const first = inspector().getByRole('region', { name: 'Steps inside' }).getByRole('button').first();
  await first.getByText('[mac, 20] check').waitFor();
  await lookInBoth('matrix');
});

test('the lists of a matrix and the sign that a service is ready have forms', async () => {
  const box = (name) => inspector().getByRole('textbox', { name, exact: true });
  const toggle = (name) => inspector().getByRole('checkbox', { name }).click();
  await vscode.open('forms');
  await vscode.inspect('each');
  await vscode.look('items-form');
  await toggle('Every combination of several lists');
  await typeInto(box('Name of the list'), 'os', 'Enter');
  await button('Add a list').click();
  await type(vscode.page, 'node\n');
  await typeInto(box('Values of node'), '20\t22');
  await node('each').getByText('os × node').waitFor();
  await vscode.look('matrix-form');
  await vscode.inspect('each/serve');
  await toggle('Background');
  await chooseOption(inspector().getByRole('combobox', { name: 'Ready when' }), 'A port opens');
  await typeInto(box('Ready: Port'), '3000');
  await vscode.look('ready-form');
  await typeInto(box('Timeout'), '2m', 'Control+s');
  const serve = { background: true, ready: { port: 3000 }, timeout: '2m' };
  await expect
    .poll(() => parse(ws.read('.opencode/workflows/forms.yaml')).steps)
    .toMatchObject([{ items: { os: ['linux', 'mac'], node: [20, 22] }, runSteps: [serve] }]);
  await toggle('Background');
  await box('Ready: Port').waitFor({ state: 'detached' });
  await keys('Control+s');
  await expect.poll(() => ws.read('.opencode/workflows/forms.yaml')).not.toMatch(/background|ready/);
});

test('a dev server answers while its approval waits, and ends with the run', async () => {
  await run('preview');
  await nodeIs('gate', 'suspended');
  await node('serve')
    .getByRole('button', { name: `Open ${site}` })
    .waitFor();
  await vscode.inspect('serve');
  await inspector().getByText('serving', { exact: true }).waitFor();
  expect(await (await fetch(`${site}page`)).text()).toBe('hello');
  await inspector().getByRole('log').getByText('asked for /page').waitFor();
  await lookInBoth('service');
  await button('Approve').click();
  await node('serve').getByText('stopped').waitFor();
  await expect(fetch(site)).rejects.toThrow();

  await button('Close inspector').click();
  await button('Run').click();
  await nodeIs('gate', 'suspended');
  await vscode.runCommand('Baton: Show Inbox');
  const notes = [canvas(), vscode.inbox()].map((page) => page.getByRole('group', { name: 'Services' }));
  for (const note of notes) await note.getByRole('button', { name: `Open ${site}` }).waitFor();
  await vscode.look('service-inbox', vscode.inbox());
  await fetch(`${site}crash`);
  for (const note of notes) await note.getByText('serve: Died').waitFor();
  await vscode.screenshot('service-inbox-died');
  await vscode.runCommand('View: Hide Panel');
  await node('serve').getByText('died').waitFor();
  await nodeIs('serve', 'failed');
  await button('Show the step').click();
  await inspector().getByLabel('Error').getByText('asked for /crash').waitFor();
  await vscode.look('service-died');
  await button('Reject').click();
});

test('a branch and a repeat are built by keyboard and mouse', async () => {
  async function add(key, kind, id) {
    await keys(key);
    await canvas().getByRole('combobox', { name: 'Search step types' }).waitFor();
    await type(vscode.page, `${kind}\n`);
    await node(id).waitFor();
    await inspector().locator(':focus').waitFor();
  }
  await vscode.open('scratch');
  await vscode.inspect('sort');
  await add('a', 'branch', 'branch');
  await inspector().getByRole('group', { name: 'case matched' }).getByText('has no "when"').waitFor();
  await vscode.look('branch-new');
  await keys('Escape');
  await focusIsOn('branch');
  await keys('k');
  await inspector().getByRole('textbox', { name: 'When' }).and(canvas().locator(':focus')).waitFor();
  await type(vscode.page, 'true');
  await keys('Escape');
  await focusIsOn('branch/case');
  await keys('Alt+ArrowLeft');
  await canvas().getByText('case is case 1.').waitFor({ state: 'attached' });
  await keys('F2');
  await canvas().getByRole('textbox', { name: 'New id for case' }).waitFor();
  await type(vscode.page, 'bug\n');
  await focusIsOn('branch/bug');
  await keys('ArrowRight');
  await focusIsOn('branch/matched');
  await keys('Delete');
  await focusIsOn('branch');
  await keys('ArrowDown');
  await focusIsOn('branch/bug');
  await add('a', 'repeat', 'branch/bug/repeat');
  await typeInto(inspector().getByRole('textbox', { name: 'Delay' }).first(), '30s');
  await vscode.inspect('branch/bug/repeat');
  await add('i', 'wait', 'branch/bug/repeat/wait');
  await button('Close inspector').click();
  await button('Fit to view').click();
  await drag(node('sort'), arm('branch/other'));
  await node('branch/other/sort').waitFor();
  await node('branch').getByRole('button', { name: 'Add a case to branch' }).click();
  await arm('branch/case').waitFor();
  await button('Close inspector').click();
  await button('Fit to view').click();
  await button('Add step').click();
  await drag(canvas().getByRole('option', { name: /^Shell/ }), arm('branch/case'));
  await node('branch/case/shell').waitFor();
  await vscode.look('branch-built');
  await keys('Control+s');
  const repeat = { id: 'repeat', type: 'repeat', max: 5, delay: '30s', runSteps: [{ id: 'wait', type: 'wait' }] };
  const cases = [
    { id: 'bug', when: 'true', runSteps: [repeat] },
    { id: 'case', runSteps: [{ type: 'shell' }] },
    { id: 'other', runSteps: [{ id: 'sort' }] },
  ];
  await expect.poll(() => parse(ws.read('.opencode/workflows/scratch.yaml')).steps).toMatchObject([{ cases }]);
});
