import type { Locator } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { wordsOf, type Field } from '../../src/model/steps/fields.ts';
import { fieldsOf, stepRecords, stepTypes } from '../../src/model/steps/registry.ts';
import { triggerSchema } from '../../src/model/workflow/triggers.ts';
import { inputSchema, workflowSchema } from '../../src/model/workflow/workflow.ts';
import { isSoak } from '../support/soak.ts';
import { chooseOption, press, tabTo, type, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const FIRST = { id: 'first', type: 'wait', durationMs: 1 };
/** The canvas sets these, or they have forms of their own. */
const NOT_PLAIN = ['$schema', 'layout', 'direction', 'inputs', 'secrets', 'trigger', 'triggers', 'worktree'];

const ws = workspace({}, {}, afterAll);
for (const hand of ['mouse', 'keyboard']) {
  // Each starts as the type above its own in the drop-down.
  ws.define(`steps-${hand}`, [FIRST, ...stepTypes.map((_, n) => ({ id: `s${n}`, type: stepTypes.at(n - 1) }))]);
  ws.define(`start-${hand}`, [FIRST]);
}
const vscode = editorForFile({ workspace: ws.root });
const { canvas, inspector } = vscode;

const keys = (...names) => press(vscode.page, ...names);
const role = (within: Locator, kind, name: string) => within.getByRole(kind, { name, exact: true });
/** A phase has fields with the names of its step's. */
const rowOf = (within: Locator, name: string, inCard = false) =>
  within.locator(`[data-field="${name}"]${inCard ? '' : ':not(.cards *)'}`).first();
const isBody = ({ editor }: Field) => editor === 'step' || editor === 'steps';

async function reach(control: Locator) {
  const isBehind = await control.evaluate((one) => one.compareDocumentPosition(document.activeElement) & 4);
  await tabTo(control, isBehind ? 'Shift+Tab' : 'Tab');
}

const HANDS = {
  mouse: { inspect: vscode.inspect, push: (control) => control.click(), enter: typeInto, choose: chooseOption },
  keyboard: {
    async inspect(id) {
      const box = canvas().locator(`.react-flow__node[data-id="${id}"]:focus`);
      await keys('Escape');
      await inspector().waitFor({ state: 'detached' });
      if (id === '#start') await tabTo(canvas().locator('.react-flow__node[data-id="#start"]'), 'Shift+Tab');
      else await keys('Control+f').then(() => type(vscode.page, `${id}\n`));
      await box.waitFor();
      await keys('Enter');
      await inspector().locator(':focus').waitFor();
    },
    push: (control) => reach(control).then(() => keys('Space')),
    async enter(box, text, ...after) {
      await reach(box);
      await keys('Control+a');
      await type(vscode.page, text);
      await keys(...after);
    },
    /** With the list closed, each arrow key is a choice of its own. */
    async choose(select, text) {
      await reach(select);
      const from = await select.evaluate((one) => one.selectedIndex);
      const by = (await select.locator('option').allTextContents()).indexOf(text) - from;
      await keys(...Array(Math.abs(by)).fill(by > 0 ? 'ArrowDown' : 'ArrowUp'));
    },
  },
};

beforeAll(() => vscode.openViewContainer('Baton'));

describe.each(['mouse', 'keyboard'])('by %s', (name) => {
  const hand = HANDS[name];

  async function open(id) {
    await vscode.open(id);
    await vscode.node('first').click();
    await inspector().waitFor();
  }

  async function savedAs(id, definition) {
    await keys('Control+s');
    await expect.poll(() => parse(ws.read(`.opencode/workflows/${id}.yaml`))).toEqual(definition);
  }

  /** Adds an entry to a list or a map that is then removed again. */
  async function addAndRemove(row: Locator, blank: Locator) {
    await hand.enter(blank, '8', 'Control+Enter');
    await hand.push(row.getByRole('button', { name: /^Remove/ }).nth(1));
    await expect.poll(() => row.getByRole('button', { name: /^Remove/ }).count()).toBe(1);
  }

  /** Adds a field to a schema, or a phase to a list of them. */
  async function setCard(row: Locator, field: Field) {
    await hand.push(row.getByRole('button', { name: /^Add a/ }));
    const card = row.locator('.cards > .group').first();
    await hand.enter(card.getByRole('textbox').first(), 'a', 'Enter');
    if (field.form === 'schema') {
      await hand.choose(role(card, 'combobox', 'Type of a'), 'number');
      await hand.push(card.getByRole('checkbox'));
      await hand.enter(role(card, 'textbox', 'Description of a'), '7');
      return { type: 'object', properties: { a: { type: 'number', description: '7' } } };
    }
    for (const more of await card.locator('summary').all()) await hand.push(more);
    const values = { [field.items.required[0]]: 'a' };
    for (const [name, inner] of Object.entries<Field>(field.items.properties))
      if (!isBody(inner)) values[name] ??= await set(rowOf(card, name, true), inner);
    return [values];
  }

  /** Uses each control of a field, and says what the file should then hold. */
  async function set(row: Locator, field: Field) {
    expect(await row.textContent()).toContain(field.description.replaceAll('`', ''));
    const boxes = row.getByRole('textbox');
    const word = wordsOf(field)?.at(-1);
    if (word) return hand.choose(row.getByRole('combobox'), word).then(() => word);
    if (field.type === 'boolean') return hand.push(row.getByRole('checkbox')).then(() => !field.default);
    if (field.properties) return setAll(row, field.properties);
    if (field.form === 'schema' || field.items?.properties) return setCard(row, field);
    if (field.editor === 'step-ids') {
      await hand.push(row.getByRole('button'));
      await row.getByText('Starts at once', { exact: true }).waitFor();
      return hand.choose(row.getByRole('combobox'), 'first').then(() => ['first']);
    }
    if (field.type === 'array' && field.template) await hand.push(row.getByRole('checkbox'));
    await hand.enter(boxes.first(), '7', ...(field.type === 'object' ? ['Enter'] : []));
    if (field.type === 'array') {
      await addAndRemove(row, boxes.nth(1));
      return field.items.type === 'string' ? ['7'] : [7];
    }
    if (field.editor === 'answer') {
      await hand.choose(row.getByRole('combobox').first(), 'number');
      await hand.push(row.getByRole('checkbox'));
      await expect.poll(() => boxes.first().inputValue()).toContain('"7": "number"');
      return { 7: 'number' };
    }
    if (field.type === 'object') {
      await hand.enter(boxes.nth(1), 'x');
      await addAndRemove(row, boxes.nth(2));
      return { 7: 'x' };
    }
    return (field.anyOf?.[0] ?? field).type === 'string' || field.editor === 'prose' ? '7' : 7;
  }

  async function setAll(within: Locator, fields: Record<string, Field>, isWanted = (_name: string) => true) {
    const values = {};
    for (const [name, field] of Object.entries(fields))
      if (isWanted(name) && !isBody(field)) values[name] = await set(rowOf(within, name), field);
    return values;
  }

  test('every control of every step type sets its field', async () => {
    await open(`steps-${name}`);
    const steps: object[] = [FIRST];
    for (const [n, [type, record]] of Object.entries(stepRecords).entries()) {
      await hand.inspect(`s${n}`);
      await role(inspector(), 'heading', `s${n}`).waitFor();
      await hand.choose(role(inspector(), 'combobox', 'Type'), record.label);
      await inspector().locator('header').getByText(record.label, { exact: true }).waitFor();
      await hand.enter(role(inspector(), 'textbox', 'ID'), type, 'Enter');
      // Outside the soak, the fields that all types share are set on one of them.
      const isWanted = (field) =>
        record.fields.includes(field) || ((isSoak || type === 'wait') && field !== 'id' && field !== 'type');
      steps.push({ id: type, type, ...(await setAll(inspector(), fieldsOf(record), isWanted)) });
    }
    await savedAs(`steps-${name}`, { id: `steps-${name}`, steps });
  });

  test('every control of the workflow, an input and each trigger sets its field', async () => {
    await open(`start-${name}`);
    await hand.inspect('#start');
    const own = await setAll(inspector(), workflowSchema.properties, (field) => !NOT_PLAIN.includes(field));

    await hand.push(role(inspector(), 'button', 'Add input'));
    await type(vscode.page, 'count\n');
    const card = role(inspector(), 'group', 'Input count');
    await hand.choose(role(card, 'combobox', 'Type'), 'number');
    const count = { type: 'number', ...(await setAll(card, inputSchema.properties, (field) => field !== 'type')) };
    await hand.push(card.getByRole('checkbox'));

    const triggers: object[] = [];
    for (const kind of ['File', 'Schedule', 'Webhook']) {
      await hand.push(role(inspector(), 'button', kind));
      const group = role(inspector(), 'group', `${kind} trigger`);
      await group.waitFor();
      const shown = await group.locator('[data-field]').evaluateAll((all) => all.map((one) => one.dataset.field));
      const { pattern, webhook, ...plain } = triggerSchema.properties;
      const trigger = await setAll(group, plain, (field) => shown.includes(field));
      if (kind === 'File') {
        await hand.choose(role(group, 'combobox', 'Event'), 'file.change');
        await set(rowOf(group, 'pattern'), { ...pattern, ...pattern.anyOf[1] });
        Object.assign(trigger, { event: 'file.change', pattern: ['7'] });
      } else if (kind === 'Webhook') {
        await set(rowOf(group, 'webhook'), webhook);
        Object.assign(trigger, { webhook: false });
      } else {
        await hand.choose(role(group, 'combobox', 'Repeats'), 'cron');
        await hand.enter(role(group, 'textbox', 'Cron expression'), '45 6 * * *');
        await hand.choose(role(group, 'combobox', 'Repeats'), 'weekly');
        await expect.poll(() => role(group, 'textbox', 'At').inputValue()).toBe('06:45');
        await hand.enter(role(group, 'textbox', 'At'), '07:15');
        await hand.choose(role(group, 'combobox', 'Day'), 'friday');
        Object.assign(trigger, { schedule: { type: 'weekly', at: '07:15', day: 'friday' } });
      }
      triggers.push(trigger);
    }
    expect(new Set(triggers.flatMap(Object.keys))).toEqual(new Set(Object.keys(triggerSchema.properties)));
    const [trigger, ...others] = triggers;
    const rest = { ...own, steps: [FIRST] };
    await savedAs(`start-${name}`, { ...rest, inputs: { count }, secrets: ['count'], trigger, triggers: others });

    await hand.push(role(inspector(), 'button', 'Remove schedule trigger'));
    await role(inspector(), 'group', 'Schedule trigger').waitFor({ state: 'detached' });
    await hand.push(role(inspector(), 'button', 'Remove input count'));
    await savedAs(`start-${name}`, { ...rest, secrets: ['count'], trigger, triggers: others.slice(1) });
  });
});
