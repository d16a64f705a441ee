import { Scope, type QuickJSHandle } from 'quickjs-emscripten-core';
import { stringifyJson } from '../model/json.ts';
import { OPTIONS_OF_CALLS } from '../model/steps/script-options.ts';
import type { ScriptStart, TurnInput } from '../model/steps/script-turn.ts';
import EMPTY_MAPS from './empty-maps.embedded.js?raw';
import { endingOf, faultOf, outOfMemory, overtime, SCRIPT_FILE, type Advice } from './faults.ts';
import { keepExactNumbers, REPORTED_MARK, runPrelude } from './prelude.ts';
import type { Ending, Fault, Notice, TurnJob } from './protocol.ts';
import { compile, type QuickJS } from './quickjs.ts';
import SCRIPT_PRELUDE from './script-prelude.embedded.js?raw';

/** Promise jobs that a script is given, once its time is up, for the error that stopped it to reach the top. */
const LAST_JOBS = 1000;

const advice: Advice = [
  [
    /'(require|module|process|fetch|Buffer|global)' is not defined|could not load module/,
    'A script has no modules, files, network or programs. Have an agent or an MCP tool do that.',
  ],
];

/** One script, kept from turn to turn. */
export interface ScriptContext {
  run(job: TurnJob): Ending;
  hasReturned(): boolean;
  dispose(): void;
}

export function openScript(quickjs: QuickJS, notify: (notice: Notice) => void): ScriptContext {
  const scope = new Scope();
  const context = scope.manage(quickjs.newContext());
  let calls: string[] = [];
  let returned: string | undefined;
  let failure: { fault: Fault } | undefined;
  let replaying = false;
  let deadline = Infinity;
  /** The stack of the failure, or else of the place where its time ran out. */
  let stack = '';
  let timedOut = false;

  context.runtime.setInterruptHandler(() => {
    if (!timedOut && performance.now() > deadline) {
      deadline = Infinity;
      const here = context.evalCode('new Error().stack', 'watchdog', { type: 'global' });
      if (!here.error) stack = context.getString(here.value);
      timedOut = true;
    }
    return timedOut;
  });

  function fail(kind: string, text: string, thrownAt: string): void {
    if (!timedOut || thrownAt.includes(`${SCRIPT_FILE}:`)) stack = thrownAt;
    failure = endingOf(kind, text, thrownAt, advice);
  }

  const host = context.newFunction('host', (kindHandle, dataHandle) => {
    const [kind, data] = [context.getString(kindHandle), context.getString(dataHandle)];
    if (kind === 'call') calls.push(data);
    else if (kind === 'result') returned = data;
    else if (kind !== 'log') fail(kind, ...(JSON.parse(data) as [string, string]));
    else if (!replaying) notify({ type: 'log', text: `${JSON.parse(data) as string}\n` });
  });
  keepExactNumbers(context);
  const entries = runPrelude(context, SCRIPT_PRELUDE, host, REPORTED_MARK, EMPTY_MAPS);
  const [begin, reply] = [context.getProp(entries, 'begin'), context.getProp(entries, 'reply')];
  for (const handle of [host, entries, begin, reply]) scope.manage(handle);
  const isOver = (): boolean => returned !== undefined || failure !== undefined;

  /** Drains the promise jobs of one reply before the next is given, as if each had come in a turn of its own. */
  function callIn(entry: QuickJSHandle, data: unknown, ...before: QuickJSHandle[]): void {
    const json = context.newString(stringifyJson(data));
    json.consume(() => context.callFunction(entry, context.undefined, ...before, json).dispose());
    for (let left = LAST_JOBS; left > 0 && !isOver() && context.runtime.hasPendingJob(); left -= Number(timedOut))
      context.runtime.executePendingJobs(1).dispose();
  }

  function runTurn({ replies, spent }: TurnInput, start?: ScriptStart): void {
    calls = [];
    const body = start && compile(context, start.source);
    if (body && 'fault' in body) failure = body;
    else if (body) callIn(begin, { ...start, source: undefined, spent, options: OPTIONS_OF_CALLS }, scope.manage(body));
    for (const each of replies) if (!isOver() && !timedOut) callIn(reply, { ...each, spent });
  }

  function run({ start, inputs, ms }: TurnJob): Ending {
    for (const [index, input] of inputs.entries()) {
      replaying = index < inputs.length - 1;
      deadline = performance.now() + ms;
      runTurn(input, index === 0 ? start : undefined);
    }
    if (quickjs.isOutOfMemory() || failure?.fault === outOfMemory)
      return { fault: faultOf(outOfMemory.message, stack) };
    // QuickJS keeps no line number for a bare loop, and gives that of the expression before it.
    if (timedOut) return { fault: faultOf(overtime(ms), stack, '', 'at or after line') };
    return (
      failure ?? {
        json: `{"calls":[${calls.join()}]${returned === undefined ? '' : `,"returned":${returned}`}}`,
      }
    );
  }

  return { run, hasReturned: () => returned !== undefined, dispose: () => scope.dispose() };
}
