import { messages } from './messages.ts';
import { VALUE, type Finding, type Flow, type Word } from './scan-state.ts';

export const ASSIGNMENT = /^[A-Za-z_]\w*(?:\[.*\])?\+?=/s;

const names = (list: string): Set<string> => new Set(list.split(' '));
const SHELLS = names('sh bash dash ash zsh ksh mksh fish csh tcsh $SHELL $BASH');
/** Programs that run the program named somewhere in their arguments. */
const WRAPPERS = names(
  'sudo doas env xargs find nohup timeout nice ionice exec stdbuf setsid chroot flock busybox nsenter unshare sshpass ' +
    'docker docker-compose podman kubectl oc npx npm pnpm yarn uv poetry bundle mise direnv nix conda time',
);
/** Programs whose output holds their input. */
const FILTERS = names('cat tee sed awk tr grep head tail sort uniq cut rev tac envsubst base64 xargs');
const COMPARISONS = names('-eq -ne -lt -le -gt -ge');
const SSH_OPTION_WITH_VALUE = /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/;

type Rule = (args: Word[], input: Flow) => Finding[];

const programOf = (word: Word | undefined): string => word?.text.slice(word.text.lastIndexOf('/') + 1) ?? '';
const flowOf = (words: (Word | undefined)[]): Flow => words.map((word) => word?.flow ?? []);
const found = (words: (Word | undefined)[], message: string): Finding => ({ flow: flowOf(words), message });
const after = (args: Word[], option: RegExp): Word[] => args.filter((_, at) => option.test(args[at - 1]?.text ?? ''));

/** The position of the first argument from `start` that is neither an option nor an option's value. */
function firstOperand(args: Word[], takesValue: RegExp, start = 0): number {
  let at = start;
  for (let text; /^[-+]/.test((text = args[at]?.text ?? ''));) at += takesValue.test(text) ? 2 : 1;
  return at;
}

const shell: Rule = (args, input) => {
  const operand = firstOperand(args, /^(?:[-+][a-zA-Z]*[oO]|--rcfile|--init-file)$/);
  const has = (letter: string): boolean =>
    args.slice(0, operand).some(({ text }) => /^-[a-zA-Z]+$/.test(text) && text.includes(letter));
  const script = args[operand];
  if (has('c')) return [found([script], messages.script)];
  return has('s') || !script || script.text === '/dev/stdin' ? [{ flow: input, message: messages.fed }] : [];
};

const ssh: Rule = (args, input) => {
  const host = firstOperand(args, SSH_OPTION_WITH_VALUE);
  const remote = args.slice(firstOperand(args, SSH_OPTION_WITH_VALUE, host + 1));
  const readsScript = remote.length === 0 || /^(?:sudo )?(?:\S*\/)?(?:ba|da|z)?sh(?: -\w*)*$/.test(textOf(remote));
  return [found(remote, messages.remote), { flow: readsScript ? input : [], message: messages.fed }];
};

const textOf = (words: Word[]): string => words.map(({ text }) => text).join(' ');

const su: Rule = (args, input) => {
  const scripts = [...after(args, /^(?:-[a-z]*c|--command)$/), ...args.filter(({ text }) => /^--command=/.test(text))];
  return [scripts.length > 0 ? found(scripts, messages.script) : { flow: input, message: messages.fed }];
};

const watch: Rule = (args) =>
  args.some(({ text }) => text === '-x' || text === '--exec')
    ? []
    : [found(args.slice(firstOperand(args, /^(?:-n|--interval)$/)), messages.script)];

const declare: Rule = (args) => {
  const evaluates = args.some(({ text }) => /^-[a-zA-Z]+$/.test(text) && /[inaA]/.test(text));
  const named = args.filter(({ text }) => text.split('=', 1)[0]?.includes(VALUE));
  return [found(named, messages.name), found(evaluates ? args : [], messages.arithmetic)];
};

const source: Rule = (args, input) =>
  args.length === 0 || args[0]?.text === '/dev/stdin' ? [{ flow: input, message: messages.fed }] : [];
const test: Rule = (args) => [found(after(args, /^-v$/), messages.name)];

/** Rules for programs, which a wrapper can run too. */
const PROGRAMS = new Map<string, Rule>([
  ...[...SHELLS].map((name): [string, Rule] => [name, shell]),
  ...Object.entries({ ssh, su, watch }),
]);

const BUILTINS = new Map(
  Object.entries<Rule>({
    eval: (args) => [found(args, messages.eval)],
    trap: (args) => [found([args[args[0]?.text === '--' ? 1 : 0]], messages.trap)],
    alias: (args) => [found(args, messages.alias)],
    let: (args) => [found(args, messages.arithmetic)],
    unset: (args) => [found(args, messages.name)],
    read: (args) => [found(args.slice(firstOperand(args, /^-[rse]*[dinNptu]$/)), messages.name)],
    printf: (args) => [found(args[0]?.text === '-v' ? [args[1]] : [], messages.name)],
    declare,
    typeset: declare,
    local: declare,
    source,
    '.': source,
    test,
    '[': test,
  }),
);

/** Adds the findings for one simple command, and returns the values that it is known to print. */
export function checkCommand(command: Word[], input: Flow, findings: Finding[]): Flow {
  const start = command.findIndex(({ text }) => !/^(?:command|builtin|-p|--)$/.test(text));
  const [first, ...args] = command.slice(start);
  const name = programOf(first);
  findings.push(...((BUILTINS.get(name) ?? PROGRAMS.get(name))?.(args, input) ?? []));
  if (WRAPPERS.has(name)) {
    // Each program gets the words up to the next one, as in `find -exec sh … -exec sh …`; ssh takes all the rest.
    const starts = args.flatMap((word, at) => (PROGRAMS.has(programOf(word)) ? at : []));
    for (const [nth, at] of starts.entries()) {
      const program = programOf(args[at]);
      const own = args.slice(at + 1, program === 'ssh' ? undefined : starts[nth + 1]);
      findings.push(...(PROGRAMS.get(program)?.(own, name === 'xargs' ? [] : input) ?? []));
      if (program === 'ssh') break;
    }
  }
  if (name === 'echo' || name === 'printf') return flowOf(args);
  return FILTERS.has(name) ? input : [];
}

/** The words between `[[` and `]]`. */
export function checkTest(words: Word[], findings: Finding[]): void {
  const compared = words.filter((_, at) => [words[at - 1], words[at + 1]].some((w) => COMPARISONS.has(w?.text ?? '')));
  findings.push(found(compared, messages.arithmetic), ...test(words, []));
}

/** An assignment, or an item of an array, which may start with `name[subscript]=`. */
export function checkSubscript(word: Word, findings: Finding[]): void {
  const subscript = /^\w*\[(.*?)\]\+?=/s.exec(word.text)?.[1] ?? '';
  findings.push({ flow: word.flow.slice(0, subscript.split(VALUE).length - 1), message: messages.arithmetic });
}
