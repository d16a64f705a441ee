import type { QuickJSHandle } from 'quickjs-emscripten-core';
import type { ScriptStart, TurnInput } from '../model/script-turn.ts';
import { endingOf, type Advice } from './faults.ts';
import type { Ending, Fault, Notice, TurnJob } from './protocol.ts';
import { compile, type QuickJS } from './quickjs.ts';
import { SCRIPT_PRELUDE } from './script-prelude.ts';

const advice: Advice = [
  [
    /'(require|module|process|fetch|Buffer|global|set(Timeout|Interval))' is not defined|could not load module/,
    'A script has no modules, files, network, programs or timers. Have an agent or an MCP tool do that.',
  ],
];

/** One script, kept from turn to turn. Its thread ends with it, so nothing here is disposed of. */
export function openScript(quickjs: QuickJS, notify: (notice: Notice) => void): (job: TurnJob) => Ending {
  const context = quickjs.newContext();
  let calls: string[] = [];
  let returned: string | undefined;
  let failure: { fault: Fault } | undefined;
  let catchingUp = false;

  const host = context.newFunction('host', (kindHandle, dataHandle) => {
    const [kind, data] = [context.getString(kindHandle), context.getString(dataHandle)];
    if (kind === 'call') calls.push(data);
    else if (kind === 'result') returned = data;
    else if (kind !== 'log') failure = endingOf(kind, ...(JSON.parse(data) as [string, string]), advice);
    else if (!catchingUp) notify({ type: 'log', text: `${JSON.parse(data) as string}\n` });
  });
  const prelude = context.evalCode(SCRIPT_PRELUDE, 'prelude', { type: 'global' }).unwrap();
  const entries = context.callFunction(prelude, context.undefined, host).unwrap();
  const [begin, reply] = [context.getProp(entries, 'begin'), context.getProp(entries, 'reply')];
  const isOver = (): boolean => returned !== undefined || failure !== undefined;

  /** All that one reply sets off happens before the next is given, as it would had they come apart. */
  function enter(entry: QuickJSHandle, data: unknown, ...before: QuickJSHandle[]): void {
    const json = context.newString(JSON.stringify(data));
    json.consume(() => context.callFunction(entry, context.undefined, ...before, json).dispose());
    while (!isOver() && context.runtime.hasPendingJob()) context.runtime.executePendingJobs(1).dispose();
  }

  function take({ replies, spent }: TurnInput, start?: ScriptStart): void {
    calls = [];
    const body = start && compile(context, start.source);
    if (body && 'fault' in body) failure = body;
    else if (body) enter(begin, { args: start.args, total: start.total }, body);
    for (const each of replies) if (!isOver()) enter(reply, { ...each, spent });
  }

  return ({ start, inputs }) => {
    for (const [index, input] of inputs.entries()) {
      catchingUp = index < inputs.length - 1;
      take(input, index === 0 ? start : undefined);
    }
    return (
      failure ?? {
        json: `{"calls":[${calls.join()}]${returned === undefined ? '' : `,"returned":{"value":${returned}}`}}`,
      }
    );
  };
}
