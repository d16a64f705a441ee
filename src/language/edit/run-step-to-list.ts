import { findNodeAtLocation } from 'jsonc-parser';
import { isObject, valueAt, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { templateSites } from '../../model/templates/references.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { refusal } from './refusal.ts';
import { deepenInTemplate, type Renaming } from './rename-references.ts';
import { readersOf, scriptsOf } from './rename-step.ts';
import { Draft } from './text/draft.ts';
import { jsonTree } from './text/json-tree.ts';
import { sameJson } from './text/same-json.ts';
import { applyEdits, Source } from './text/source.ts';
import { yamlTree, type Entry, type YamlNode } from './text/yaml-tree.ts';

/**
 * The text with the `runStep` of the iterator at `container` as the one item of `runSteps`, or undefined if it has none.
 * The step's lines are only indented, so that their comments stay.
 */
export function withStepListed(text: string, format: Format, container: Path): string | undefined {
  const wanted = new Draft(parseDocument(text, format).value ?? null);
  const path = [...container, 'runStep'];
  const step = valueAt(wanted.value, path);
  if (!isObject(step)) return undefined;
  wanted.apply({ op: 'rename', path, to: 'runSteps' });
  wanted.apply({ op: 'set', path: [...container, 'runSteps'], value: [step] });

  const source = new Source(text);
  (format === 'yaml' ? listInYaml : listInJson)(source, path);
  const listed = applyEdits(text, source.finish());
  if (sameJson(wanted.value, parseDocument(listed, format).value)) return listed;
  throw refusal('This runStep cannot become a list here. Make it a runSteps list in the text first.');
}

function bracket(source: Source, start: number, end: number): void {
  source.insert(start, '[');
  source.insert(end, ']');
}

function pluralise(source: Source, key: number): void {
  source.insert(source.text.indexOf('runStep', key) + 'runStep'.length, 's');
}

function listInJson(source: Source, path: Path): void {
  const root = jsonTree(source.text);
  const node = root && findNodeAtLocation(root, [...path]);
  if (!node?.parent) return;
  pluralise(source, node.parent.offset);
  bracket(source, node.offset, node.offset + node.length);
}

function listInYaml(source: Source, path: Path): void {
  let entry: Entry | undefined;
  let node: YamlNode | undefined = yamlTree(source.text);
  for (const part of path) {
    const entries: Entry[] = node && 'entries' in node ? node.entries : [];
    entry = typeof part === 'number' ? entries[part] : entries.find(({ key }) => key === part);
    node = entry?.node;
  }
  if (!entry || !node) return;
  pluralise(source, entry.start);
  if (node.kind !== 'map' || node.flow) return bracket(source, node.start, node.end);
  source.insert(node.start, '- ');
  for (let line = source.nextLine(node.start); line < node.end; line = source.nextLine(line)) {
    if (!source.match(/\r?\n/y, line)) source.insert(line, '  ');
  }
}

/** With a list, each of an iterator's `results` holds its steps by id, so `results[0].x` becomes `results[0].id.x`. */
export function rewriteResultPaths(draft: Draft, container: Path): void {
  const stepPath = [...container, 'runSteps', 0];
  const [id, to] = [idOf(valueAt(draft.value, container)), idOf(valueAt(draft.value, stepPath))];
  if (valueAt(draft.value, [...stepPath, 'id']) === undefined) {
    draft.apply({ op: 'set', path: [...stepPath, 'id'], value: to });
  }
  const cannotFollow = (reader: unknown): Error =>
    refusal(
      `A second step changes the shape of the results of "${id}", and "${idOf(reader)}" reads them in a way that ` +
        'cannot follow. Make runStep a runSteps list in the text, and adapt that step.',
    );

  let inner: Renaming['path'] = [];
  for (let at = container; at.length > 0;) {
    const name = idOf(valueAt(draft.value, at));
    const path = [name, 'results', undefined, ...inner];
    for (const reader of readersOf(draft.value, at.slice(0, -1), name)) {
      for (const site of templateSites(reader.step)) {
        const value = deepenInTemplate(site.text, { path, to });
        if (value === undefined) throw cannotFollow(reader.step);
        draft.apply({ op: 'set', path: [...reader.path, ...site.path], value });
      }
      const reads = ([, script]: [string, string]): boolean => script.includes(name) && script.includes('results');
      if (scriptsOf(reader.step).some(reads)) {
        throw cannotFollow(reader.step);
      }
    }
    const lone = at.at(-1) === 'runStep';
    inner = lone ? path.slice(1) : path;
    at = at.slice(0, lone ? -1 : -2);
  }
}
