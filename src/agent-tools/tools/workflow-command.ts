import { stringify } from 'yaml';
import { jsonArgument, typedInputs } from '../../app/runs/typed-arguments.ts';
import { BatonError } from '../../model/errors.ts';
import { hasEnded } from '../../model/run/events.ts';
import { shortId } from '../../model/run/summary.ts';
import { toMermaid } from '../../views/mermaid.ts';
import type { CallContext, SlashCommand } from '../tool.ts';
import { truncateJson } from '../truncate.ts';
import { runsView, runView, stepView } from './run-views.ts';
import { definitionView, listedId, listView } from './workflow-views.ts';

/** OpenCode shows nothing until a command returns. */
const WAIT_SECONDS = 10;
const WORD = /(?:[^\s"']|"[^"]*"|'[^']*'|["'])+/g;

interface Action {
  /** The arguments. A first one in angle brackets is required. */
  usage: string;
  run(context: CallContext, id: string, rest: string): Promise<object | string>;
}

/** Quotes are taken off a whole value only, so JSON and apostrophes stay as typed. */
function wordsOf(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) => word.replace(/^([^="']*=)?(["'])(.*)\2$/s, '$1$3'));
}

async function viewWithNextCommand(context: CallContext, id: string, seconds = WAIT_SECONDS): Promise<object> {
  const view = await runView(context, id, seconds);
  const action = view.waitingFor || view.lostItsProcess ? 'resume' : 'status';
  return { ...view, next: hasEnded(view.status) ? undefined : `/workflow ${action} ${shortId(view.runId)}` };
}

const actions: Record<string, Action> = {
  list: { usage: '', run: ({ app }) => listView(app) },
  show: { usage: '<id>', run: ({ app }, id) => definitionView(app, id) },
  graph: {
    usage: '<id>',
    run: async ({ app }, id) => `\`\`\`mermaid\n${toMermaid(await app.definition(listedId(id))).trimEnd()}\n\`\`\``,
  },
  run: {
    usage: '<id> [name=value ...]',
    async run(context, id, rest) {
      const typed = typedInputs(wordsOf(rest));
      return viewWithNextCommand(context, await context.app.start({ workflow: listedId(id), typed, source: 'agent' }));
    },
  },
  status: {
    usage: '<runId> [step]',
    run: (context, id, step) => (step ? stepView(context.app, id, step) : viewWithNextCommand(context, id, 0)),
  },
  resume: {
    usage: '<runId> [--step <id>] [--reject | --skip | --stop] [--anyway] [json | --feedback <text>]',
    async run(context, id, rest) {
      const [, options = '', tail = ''] = /^((?:--(?:step[\s=]+\S+|reject\b|skip\b|stop\b|anyway\b)\s*)*)(.*)$/s.exec(
        rest,
      )!;
      const [, feedback] = /^--feedback[\s=]+(.*)$/s.exec(tail) ?? [];
      const json = feedback === undefined && tail;
      await context.app.resume(id, {
        feedback: feedback?.replace(/^(['"])(.*)\1$/s, '$2'),
        step: /--step[\s=]+(\S+)/.exec(options)?.[1],
        choice: (['reject', 'skip', 'stop'] as const).find((word) => options.split(/\s+/).includes(`--${word}`)),
        anyway: options.split(/\s+/).includes('--anyway'),
        data: json ? jsonArgument('The answer', json.replace(/^'(.*)'$/s, '$1')) : undefined,
      });
      return viewWithNextCommand(context, id);
    },
  },
  cancel: {
    usage: '<runId>',
    run: (context, id) => context.app.cancel(id).then(() => viewWithNextCommand(context, id)),
  },
  runs: { usage: '[id]', run: ({ app }, id) => runsView(app, id || undefined) },
};

const usageOf = (name: string): string => `/workflow ${name} ${actions[name]!.usage}`.trimEnd();

export const workflowCommand: SlashCommand = {
  name: 'workflow',
  description: `Baton: ${Object.keys(actions).join(', ')}`,
  async run(line, context) {
    const [, name = '', id = '', rest = ''] = /^(\S*)\s*(\S*)\s*(.*)$/s.exec(line.trim())!;
    if (!Object.hasOwn(actions, name)) return ['Use one of these:', ...Object.keys(actions).map(usageOf)].join('\n');
    const action = actions[name]!;
    if (!id && action.usage.startsWith('<')) throw new BatonError('bad-usage', `Write it as: ${usageOf(name)}`);
    const result = await action.run(context, id, rest);
    return typeof result === 'string' ? result : stringify(truncateJson(result), { lineWidth: 0 });
  },
};
