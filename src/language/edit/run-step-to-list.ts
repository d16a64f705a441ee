import { findNodeAtLocation } from 'jsonc-parser';
import { isObject, valueAt, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { follow } from './follow.ts';
import { readingOf } from './reads.ts';
import { refusal } from './refusal.ts';
import { ancestry, scopesOf } from './scopes.ts';
import { rewriteSecretPaths } from './secret-paths.ts';
import { Draft } from './text/draft.ts';
import { jsonTree } from './text/json-tree.ts';
import { sameJson } from './text/same-json.ts';
import { applyEdits, Source } from './text/source.ts';
import { yamlTree, type Entry, type YamlNode } from './text/yaml-tree.ts';

/** A text in which some containers have a list in the place of a lone `runStep`. */
export interface Listed {
  text: string;
  containers: Path[];
  /** What a path of the old text is in this one. */
  relisted: (path: Path) => Path;
}

/** Makes a list of each `runStep` that one of `paths` names, either as that step or as its container's `runSteps`. */
export function withStepsListed(original: string, format: Format, paths: Path[]): Listed {
  let text = original;
  const containers: Path[] = [];
  const relisted = (path: Path): Path =>
    containers.reduce(
      (now, { length }, at) =>
        sameJson(now.slice(0, length + 1), [...containers[at]!, 'runStep'])
          ? now.toSpliced(length, 1, 'runSteps', 0)
          : now,
      path,
    );
  // The outermost go first, so that the paths of those that are done stay valid.
  for (const path of paths
    .filter((one) => /^runSteps?$/.test(String(one.at(-1))))
    .sort((a, b) => a.length - b.length)) {
    const container = relisted(path.slice(0, -1));
    const listed = withStepListed(text, format, container);
    if (listed !== undefined) containers.push(container);
    text = listed ?? text;
  }
  return { text, containers, relisted };
}

/**
 * The text with the `runStep` of the container at `container` as the one item of `runSteps`, or undefined if it has none.
 * The step's lines are only indented, so that their comments stay.
 */
function withStepListed(text: string, format: Format, container: Path): string | undefined {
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

/** With a list, each pass's result holds the steps by id, so `results[0].x` becomes `results[0].id.x`. */
export function rewriteResultPaths(draft: Draft, container: Path): void {
  const [holder, step] = [valueAt(draft.value, container), valueAt(draft.value, [...container, 'runSteps', 0])];
  if (!isObject(holder) || !isObject(step)) return;
  // The paths are read as they were meant, with the step on its own.
  const list = holder.runSteps!;
  Object.assign(holder, { runStep: step, runSteps: undefined });
  const { scopes, reads } = readingOf(scopesOf(draft.value));
  delete holder.runStep;
  holder.runSteps = list;
  step.id ??= idOf(step);

  const lone = scopes.get(step)!;
  const around = new Set(ancestry(lone).slice(0, -1));
  for (const { chain, count, reader, target } of reads) {
    const [output, ...rest] = chain.segments.slice(count).map(({ name }) => name);
    const isWhole = around.has(target) && [undefined, target.vias[0]?.[0]].includes(output) && !rest.includes('length');
    if (isWhole)
      throw refusal(
        `This changes the shape of the results of "${idOf(holder)}", and "${reader.id}" reads them in a way that ` +
          'cannot follow. Make runStep a runSteps list in the text, and adapt that step.',
      );
  }
  rewriteSecretPaths(lone, (names, count) =>
    count > 0 && count < names.length ? names.toSpliced(count, 0, lone.id) : names,
  );
  follow({ scopes, sites: [], reads }, scopesOf(draft.value));
}
