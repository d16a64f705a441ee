import { Scope, type QuickJSHandle } from 'quickjs-emscripten-core';
import { NEVER_ENDS } from '../model/steps/script-turn.ts';
import EMPTY_MAPS from './empty-maps.embedded.js?raw';
import EVAL_PRELUDE from './eval-prelude.embedded.js?raw';
import { endingOf, type Advice } from './faults.ts';
import { evaluateAndCall, keepExactNumbers } from './prelude.ts';
import type { Ending, EvalJob, Notice } from './protocol.ts';
import { compile, type QuickJS } from './quickjs.ts';
import SHOW from './show.embedded.js?raw';

const NO_MODULES = 'A script cannot load modules. Use a file step for files, and a shell step for programs.';
const advice: Advice = [
  [/'(require|module|exports)' is not defined|could not load module/, NO_MODULES],
  [/'process' is not defined/, 'Read variables from "env", and use a shell step for programs.'],
  [/'(fetch|XMLHttpRequest|WebSocket)' is not defined/, 'A script has no network. Use an http step.'],
  [/'(set|clear)(Timeout|Interval|Immediate)' is not defined/, 'A script has no timers. Use a wait step.'],
  [/'(global|Buffer|__dirname)' is not defined/, 'A script does not run in Node. Use a shell step for that.'],
  [
    /^TypeError: .*(read-only|not extensible|no setter|not delete)/,
    '"inputs", "steps" and "env" are frozen: change a copy.',
  ],
];

/** A context that is good for one script. */
export interface EvalContext {
  run(job: EvalJob): Ending;
  dispose(): void;
}

export function prepareEval(quickjs: QuickJS, notify: (notice: Notice) => void): EvalContext {
  const scope = new Scope();
  const context = scope.manage(quickjs.newContext());
  const text = (value: string): QuickJSHandle => scope.manage(context.newString(value));
  const unread = new Set<string>();
  let env: EvalJob['env'] = {};
  let ending: Ending | undefined;

  const host = context.newFunction('host', (kindHandle, dataHandle) => {
    const [kind, data] = [context.getString(kindHandle), context.getString(dataHandle)];
    if (kind === 'result' || kind === 'unreadable')
      return void (ending ??= kind === 'result' ? { json: data } : { unreadable: data });
    const [first, second] = JSON.parse(data) as [string, string];
    if (kind === 'env') {
      if (unread.delete(first)) notify({ type: 'env', name: first });
      return context.newString(env[first]!);
    }
    if (kind === 'log') notify({ type: 'log', text: `${first}\n` });
    else ending ??= endingOf(kind, first, second, advice);
    return undefined;
  });
  scope.manage(host);
  // Most scripts need neither of the two texts, so the prelude compiles them on first use.
  const start = scope.manage(evaluateAndCall(context, EVAL_PRELUDE, host, SHOW, EMPTY_MAPS));

  return {
    run(job) {
      env = job.env;
      for (const name of Object.keys(env)) unread.add(name);
      // Most scripts get no such number, and compiling this would cost each of them.
      if (job.keepsNumbers) keepExactNumbers(context);
      const body = compile(context, job.script);
      if ('fault' in body) return body;
      scope.manage(body);
      const names = JSON.stringify([...unread]);
      scope.manage(context.callFunction(start, context.undefined, body, text(job.view), text(names)));
      while (!ending && context.runtime.hasPendingJob()) context.runtime.executePendingJobs(1).dispose();
      return ending ?? { fault: { message: NEVER_ENDS } };
    },
    dispose: () => scope.dispose(),
  };
}
