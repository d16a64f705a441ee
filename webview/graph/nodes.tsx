import { Handle, type NodeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { isBranch, isRepeat, type Box } from '../../src/diagram/diagram.ts';
import { triggerLines } from '../../src/diagram/trigger-lines.ts';
import { isObject } from '../../src/model/json.ts';
import { parentOf } from '../../src/model/run/keys.ts';
import { describeStep, recordOf } from '../../src/model/steps/registry.ts';
import { cellIn, durationOf, givenAs } from '../../src/views/labels.ts';
import { loopPlanOf } from '../../src/views/loop-view.ts';
import { describeHead, inputsLine } from '../../src/views/run-inputs.ts';
import { Icon, Tile } from '../controls.tsx';
import { Loop } from '../loop/loop.tsx';
import { reveal, runTree, shownStatus, viewsOf } from '../run/follow.ts';
import { LineCount } from '../run/line-count.tsx';
import { Progress } from '../run/progress.tsx';
import { RoundPicker } from '../run/round-picker.tsx';
import { repeatAround } from '../run/rounds.ts';
import { useRun, useStepView } from '../run/run-store.ts';
import { Address, hasAddress, ServiceTag, Starting } from '../run/service-line.tsx';
import { isPassedOver } from '../run/taken.ts';
import { Failures, Shortfall, Spent, StatusIcon, WentOn } from '../run/status.tsx';
import { isTemplateLine, ValuedLine } from '../samples/valued-line.tsx';
import { useCanvas, type BoxNode } from '../store.ts';
import { AddInside, Badges, EmptyHint } from './card-parts.tsx';
import { boxAt } from './editing-state.ts';
import { LANE_ICONS, LANE_TITLES, sideOf } from './flow-elements.ts';
import { ArmNode, WayBack } from './holder-nodes.tsx';
import { StepDetail } from './step-detail.tsx';

function Port({ box, type, live }: { box: Box; type: 'source' | 'target'; live: boolean }): ReactNode {
  return <Handle type={type} position={sideOf(box, type)} style={{ top: box.port }} isConnectable={live} />;
}

const StepNode = memo(function StepNode({ data: { box }, isConnectable }: NodeProps<BoxNode>): ReactNode {
  const view = useStepView(box.id);
  const status = useRun(() => view && shownStatus(view));
  const spentInAll = useRun((state) => state.spent.get(box.id));
  const spent = spentInAll && repeatAround(boxAt(box.parent)) ? runTree().usageOfAll(viewsOf(box.id)) : spentInAll;
  const runId = useRun((state) => state.runId);
  const following = runId !== undefined;
  const loops = box.fields.type === 'loop';
  const record = recordOf(box.fields);
  const given = givenAs(view?.detail);
  const total = view?.detail?.total;
  const service = view?.detail?.service;
  const saysItself = isRepeat(box) || isBranch(box);
  const hasRounds = useRun(() => !!view && isRepeat(box) && runTree().latestRound(view.key) > 0);
  const passedOver = useRun((run) => isPassedOver(box, run.cases));
  const written =
    (loops || !box.hasStepDetail) && (!saysItself || 'description' in box.fields) && describeStep(box.fields);
  // A card has room for few characters, and the value that was read should be among them.
  const reason = view?.detail?.case === null ? 'No case was taken' : view?.reason?.replace(/^steps\./, '');
  const cell = view && cellIn(parentOf(view.key), runTree());
  const line = reason || (view && loopPlanOf(view)?.goal) || written || (record?.label ?? 'Unknown type');
  return (
    <div
      className={`box ${box.kind}`}
      data-step={box.id}
      data-passed-over={passedOver || undefined}
      data-status={status ?? (passedOver ? 'skipped' : following ? 'pending' : 'idle')}
    >
      <Port box={box} type="target" live={isConnectable} />
      <div className="card" onClick={box.hasStepDetail && view ? () => reveal(view.key) : undefined}>
        <Tile icon={record?.icon} colour={record?.colour} />
        <div className="card-text">
          <div className="card-title">
            <strong title={box.name}>{box.name}</strong>
            <Badges box={box} />
            {hasRounds && <Failures failures={view?.failures} />}
            {given && <span className="tag">{given}</span>}
            {view && !given && <span className="duration">{view.status !== 'skipped' && durationOf(view)}</span>}
            {status && <StatusIcon status={status} />}
          </div>
          <div className="card-foot">
            {view && hasRounds ? (
              <RoundPicker view={view} name={box.name} />
            ) : hasAddress(service) ? (
              <Address service={service} />
            ) : following && line === written && isTemplateLine(box, line) ? (
              <ValuedLine key={runId} box={box} line={line} />
            ) : (
              <div className="card-line" title={line}>
                {line}
              </div>
            )}
            {view && total !== undefined && <Progress boxId={box.id} view={view} total={total} />}
            {cell && (
              <span className="tag cell" title={cell}>
                {cell}
              </span>
            )}
            {view && !box.wayBack && <Shortfall view={view} />}
            {box.fields.background === true && view?.status === 'running' && <Starting />}
            {service && <ServiceTag service={service} />}
            {view?.tolerated && box.fields.failOnError === false && total === undefined && <WentOn />}
            {!hasRounds && <Failures failures={view?.failures} />}
            {view && <LineCount of={view.key} name={box.name} progress={loops ? view : view.status} />}
            {spent && <Spent usage={spent} />}
          </div>
        </div>
        <AddInside box={box} name={box.name} />
      </div>
      {box.isEmpty && <EmptyHint />}
      {box.wayBack && <WayBack box={box} />}
      {loops ? <Loop key={runId} view={view} fields={box.fields} /> : box.hasStepDetail && <StepDetail box={box} />}
      <Port box={box} type="source" live={isConnectable} />
    </div>
  );
});

const StartNode = memo(function StartNode({ data: { box } }: NodeProps<BoxNode>): ReactNode {
  const declared = isObject(box.fields.inputs) ? box.fields.inputs : undefined;
  const script = useCanvas((state) => !!state.entry?.script);
  const inputs = useCanvas((state) => Object.keys(declared ?? state.entry?.inputs ?? {}).join(', '));
  const start = useRun((run) => run.left?.start);
  const written = inputs ? `Inputs: ${inputs}` : script ? 'Takes args' : 'No inputs';
  const line = start?.inputs ? inputsLine(start.inputs) || 'No inputs' : written;
  const head = start?.head && describeHead(start.head);
  const triggers = triggerLines(box.fields);
  return (
    <div className="box start">
      {triggers.length > 0 && (
        <ul className="triggers" aria-label="Triggers">
          {triggers.map(({ icon, label, detail }, index) => (
            <li key={index} title={detail}>
              <Icon name={icon} />
              {label}
              <span className="card-line">{detail}</span>
            </li>
          ))}
        </ul>
      )}
      <div className="card">
        <Tile icon="play" colour="blue" />
        <div className="card-text">
          <div className="card-title">
            <strong>Start</strong>
            <Badges box={box} />
            {head && (
              <span className="card-line head" title={head}>
                {head}
              </span>
            )}
          </div>
          <div className="card-line" title={line}>
            {line}
          </div>
        </div>
      </div>
      <Port box={box} type="source" live={false} />
    </div>
  );
});

const LaneNode = memo(function LaneNode({ data: { box } }: NodeProps<BoxNode>): ReactNode {
  const title = LANE_TITLES[box.name]!;
  return (
    <div className="lane" data-lane={box.name}>
      <header>
        <Icon name={LANE_ICONS[box.name]!} />
        <span>{title}</span>
        <AddInside box={box} name={title} />
      </header>
    </div>
  );
});

export const nodeTypes = { step: StepNode, container: StepNode, arm: ArmNode, start: StartNode, lane: LaneNode };
