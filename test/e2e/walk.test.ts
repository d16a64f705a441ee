import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { isMap, parse, parseDocument } from 'yaml';
import { isSoak } from '../support/soak.ts';
import { chooseOption, doubleClick, drag, pause, press, type, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const FILE = '.opencode/workflows/walk.yaml';
const TEXT = `# Revision 0
name:   walk   # spaced on purpose

steps:
  # The build
  - id: build
    type: shell
    command: make # all of it
    description: "Builds"
    env:
      target: 'prod'
      PY: 3.10

  - id: call
    type: http
    url: http://127.0.0.1/ping # local
    headers: { accept: text/plain }
  - id: gate
    type: suspend
    message: |-
      Ship it?
      Say why.
    # The last word
`;

/** A step's index, a field and its label. */
const TEXT_FIELDS = [
  [0, 'command', 'Command'],
  [0, 'description', 'Description'],
  [0, 'stdin', 'Stdin'],
  [1, 'url', 'URL'],
  [2, 'message', 'Message'],
] as const;
/** What YAML would misread, and what the graph takes as commands. */
const PIECES = ['d', 'a', 'echo', ' ', ': ', ' #', "'", '"', '1.10', 'null', 'no', 'é', '- ', '[', '{x}', '\\', '*'];

const seed = Number(process.env.BATON_TEST_SEED ?? 1);
const ws = workspace({ [FILE]: TEXT }, {}, afterAll);
const vscode = editorForFile({ workspace: ws.root });
const { canvas, inspector, node } = vscode;

const dice = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 50_000 });
const below = (limit: number) => dice.pop() % limit;
const oneOf = <Item>(items: readonly Item[]) => items[below(items.length)];
const phrase = () => Array.from({ length: 1 + below(4) }, () => oneOf(PIECES)).join('');
const keys = (...names) => press(vscode.page, ...names);
const role = (kind, name) => inspector().getByRole(kind, { name, exact: true });
const maybePause = async () => below(3) === 0 && (await pause());

/** What the file should mean. */
const { steps } = parse(TEXT);
/** The text at the last save, and the fields that were edited since, as `index.name`. */
let saved = TEXT;
const touched = new Set<string>();
let names = 0;
let inspected: number | undefined;

function note(index: number, field: string, value: unknown) {
  touched.add(`${index}.${field}`);
  steps[index][field] = value;
}

/** The text without the lines that may have changed. */
function untouched(text: string) {
  const document = parseDocument(text);
  const pairsOf = (map, prefix) => (isMap(map) ? map.items.map((pair) => ({ name: prefix + pair.key, pair })) : []);
  const pairs = [document.contents, ...document.get('steps').items].flatMap((map, at) =>
    pairsOf(map, at ? `${at - 1}.` : ''),
  );
  const spans = pairs
    .filter(({ name }) => touched.has(name))
    .map(({ pair }) => [pair.key.range[0], text.slice(0, pair.value.range[1]).trimEnd().length]);
  return [...text.matchAll(/.*\n/g)]
    .filter(({ index, 0: line }) => !spans.some(([start, end]) => index < end && index + line.length > start))
    .join('')
    .trimEnd();
}

async function saveAndCheck() {
  await keys('Control+s');
  await expect.poll(() => parse(ws.read(FILE))?.steps).toEqual(steps);
  await vscode.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  const text = ws.read(FILE);
  expect(untouched(text)).toBe(untouched(saved));
  for (const comment of ['# all of it', '# local']) expect(text).toContain(comment);
  saved = text;
  touched.clear();
}

async function inspect(index: number) {
  if (inspected !== index) await vscode.inspect(steps[index].id);
  await role('heading', steps[index].id).waitFor();
  inspected = index;
}

/** Types at one end of a field or over all of it, with a slip that is taken back. `meanwhile` comes between two keys. */
async function typeSomewhere(before?: () => Promise<unknown>, meanwhile: () => unknown = maybePause) {
  const [index, field, label] = oneOf(TEXT_FIELDS);
  const old = steps[index][field] ?? '';
  const [where, first, second] = [oneOf(['Control+Home', 'Control+End', 'Control+a']), phrase(), phrase()];
  await inspect(index);
  await role('textbox', label).click();
  await keys(where);
  await before?.();
  await type(vscode.page, `${first}:`);
  await meanwhile();
  await keys('Backspace');
  await type(vscode.page, second);
  const typed = first + second;
  note(index, field, where === 'Control+a' ? typed : where === 'Control+End' ? old + typed : typed + old);
}

/** Another program's edit. */
function revise() {
  saved = saved.replace(/Revision (\d+)/, (_, count) => `Revision ${Number(count) + 1}${'.'.repeat(below(2))}`);
  ws.write(FILE, saved);
}

const MOVES = {
  async type() {
    await typeSomewhere();
    const end = oneOf([[], ['Tab'], ['Control+Enter']]);
    await keys(...end);
  },
  async typeUndoAndRedo() {
    await typeSomewhere();
    await keys('Control+z', 'Control+y');
    await saveAndCheck();
  },
  async typeAsTheFileChanges() {
    await saveAndCheck();
    await typeSomewhere(undefined, revise);
    await saveAndCheck();
  },
  async typeAsTheFileBreaksAndMends() {
    await saveAndCheck();
    const phaseIs = (phase) => canvas().locator(`.page[data-phase="${phase}"]`).waitFor();
    await typeSomewhere(
      async () => ws.write(FILE, `${saved}steps: [\n`) && phaseIs('broken'),
      () => (revise(), phaseIs('ready')),
    );
    await saveAndCheck();
  },
  async addToMap() {
    const [index, field, label] = oneOf([
      [0, 'env', 'Environment'],
      [1, 'headers', 'Headers'],
    ] as const);
    const [name, value] = [['version', 'id', 'name', 'steps'][names++] ?? `name${names}`, phrase()];
    await inspect(index);
    await typeInto(role('textbox', `${label}: new name`), name, 'Tab');
    await maybePause();
    await type(vscode.page, value);
    note(index, field, { ...steps[index][field], [name]: value });
  },
  async addToList() {
    const items = [phrase(), phrase()];
    await inspect(0);
    await typeInto(role('textbox', 'Args'), items[0], 'Tab');
    await maybePause();
    await type(vscode.page, items[1]);
    note(0, 'args', [...(steps[0].args ?? []), ...items]);
  },
  async choose() {
    const method = oneOf(['POST', 'PUT', 'DELETE']);
    await inspect(1);
    await chooseOption(role('combobox', 'Method'), method);
    note(1, 'method', method);
  },
  async tick() {
    const index = below(steps.length);
    await inspect(index);
    await role('checkbox', 'Idempotent').click();
    note(index, 'idempotent', steps[index].idempotent ? undefined : true);
  },
  async rename() {
    const [index, id] = [below(steps.length), `step-${dice.length}`];
    await inspect(index);
    await typeInto(role('textbox', 'ID'), id, oneOf(['Tab', 'Enter']));
    note(index, 'id', id);
    touched.add('layout');
  },
  async renameOnGraph() {
    const [index, id] = [below(steps.length), `step-${dice.length}`];
    await inspect(index);
    await doubleClick(node(steps[index].id).locator('strong'));
    await canvas().locator('.react-flow input:focus').waitFor();
    await type(vscode.page, `${id}\n`);
    await canvas().locator(`.react-flow__node[data-id="${id}"]:focus`).waitFor();
    note(index, 'id', id);
    touched.add('layout');
  },
  async dragStep() {
    const { id } = oneOf(steps);
    await vscode.button('Fit to view').click();
    await drag(node(id).locator('strong'), { dx: oneOf([-30, 30]), dy: 0 });
    touched.add('layout');
    inspected = undefined;
    await pause();
  },
  async deleteAndUndo() {
    const { id } = oneOf(steps);
    await vscode.inspect(id);
    await keys('Delete');
    await node(id).waitFor({ state: 'detached' });
    await keys('Control+z');
    await node(id).waitFor();
    inspected = undefined;
  },
};

test(
  `a random walk loses no typed character, and changes no other line (seed ${seed})`,
  { timeout: isSoak ? 0 : 240_000 },
  async () => {
    await vscode.openViewContainer('Baton');
    await vscode.open('walk');
    const made: string[] = [];
    // Each round has every move once, in an order of its own.
    for (let round = 0; round < (isSoak ? 30 : 1); round++) {
      for (const left = Object.keys(MOVES); left.length > 0;) {
        const [move] = left.splice(below(left.length), 1);
        made.push(move);
        await MOVES[move]().catch((cause) => Promise.reject(new Error(`After ${made.join(', ')}`, { cause })));
      }
      await saveAndCheck();
    }
  },
);
