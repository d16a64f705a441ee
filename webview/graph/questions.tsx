import { START, type Box } from '../../src/diagram/diagram.ts';
import { describeStep, recordOf, stepRecords, type StepType } from '../../src/model/steps/registry.ts';
import { Tile } from '../controls.tsx';
import { useCanvas, type LinkEdge } from '../store.ts';
import { allSteps, boxAt, isArm, useEditing, type Choice } from './editing-state.ts';
import { LANE_ICONS } from './flow-elements.ts';
import { goTo } from './focus.ts';
import { connect, remove } from './gestures.ts';
import { containerTypes, destinationsOf, namesOf, transfer, wrap } from './restructure.ts';

function choiceOf({ id, name, fields }: Box, take: () => void): Choice {
  const record = recordOf(fields);
  const icon = <Tile icon={record?.icon} colour={record?.colour} />;
  return { id, label: name, detail: describeStep(fields) || record?.label, icon, take };
}

export function choiceOfType(type: StepType, take: () => void): Choice {
  const { label, description, icon, colour } = stepRecords[type];
  return { id: type, label, detail: description, icon: <Tile icon={icon} colour={colour} />, take };
}

function askForStep(prompt: string, boxes: Box[], take: (box: Box) => void): void {
  const choices = boxes.map((box) => choiceOf(box, () => take(box)));
  useEditing.setState({ asking: { prompt, choices } });
}

export function connectionsOf({ id }: Box): LinkEdge[] {
  return useCanvas.getState().edges.filter(({ source, target }) => source !== START && [source, target].includes(id));
}

/** If there is only one connection, it is chosen without asking. */
export function askForConnection(prompt: string, edges: LinkEdge[], take: (edge: LinkEdge) => void): void {
  if (edges.length === 1) return take(edges[0]!);
  const choices = edges.map((edge) => ({
    id: edge.id,
    label: `${boxAt(edge.source)!.name} → ${boxAt(edge.target)!.name}`,
    take: () => take(edge),
  }));
  useEditing.setState({ asking: { prompt, choices } });
}

const siblingsOf = (box: Box): Box[] => allSteps().filter(({ id, parent }) => parent === box.parent && id !== box.id);

export function findStep(): void {
  askForStep('Find a step', allSteps(), ({ id }) => goTo(id));
}

export function askToConnect(box: Box): void {
  const linked = new Set(connectionsOf(box).map(({ target }) => target));
  const free = siblingsOf(box).filter(({ id }) => !linked.has(id));
  askForStep(`Which step runs after ${box.name}?`, free, ({ id }) => void connect({ source: box.id, target: id }));
}

export function askToDisconnect(edges: LinkEdge[]): void {
  askForConnection('Remove which connection?', edges, (edge) => remove([], [edge]));
}

/** The end at `box` stays. */
export function askToReconnect(edges: LinkEdge[], box: Box | undefined): void {
  askForConnection('Move which connection?', edges, (edge) => {
    const fixed = box ?? boxAt(edge.source)!;
    const [end, word] = edge.source === fixed.id ? ['target', 'after'] : ['source', 'before'];
    askForStep(`Which step runs ${word} ${fixed.name} instead?`, siblingsOf(fixed), ({ id }) => {
      void connect({ source: edge.source, target: edge.target, [end]: id }, edge);
    });
  });
}

export function askToWrap(boxes: Box[]): void {
  const choices = containerTypes.map((type) => choiceOfType(type, () => void wrap(boxes, type)));
  useEditing.setState({ asking: { prompt: `Wrap ${namesOf(boxes)} in what?`, choices } });
}

export function askToMove(boxes: Box[]): void {
  const choices = destinationsOf(boxes).map((to): Choice => {
    const take = (): void => void transfer(boxes, to);
    if (isArm(to.holder)) {
      const detail = `A case of ${boxAt(to.holder.parent)!.name}`;
      return { id: to.holder.id, label: to.title, detail, icon: <Tile icon="git-branch" />, take };
    }
    if (to.holder) return choiceOf(to.holder, take);
    const id = String(to.list[0]);
    return { id, label: to.title, icon: <Tile icon={LANE_ICONS[id] ?? 'play'} colour="grey" />, take };
  });
  useEditing.setState({ asking: { prompt: `Move ${namesOf(boxes)} where?`, choices } });
}
