import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bindCommand } from '../../src/language/shell/bind-command.ts';
import { workspace } from '../support/workspace.ts';

const numRuns = Number(process.env.BATON_TEST_RUNS ?? 400) / 10;
const joined = (part, between = '', maxLength = 3) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(between));
const some = (...texts) => joined(fc.constantFrom(...texts));

/** Commands that only print, with § for a value, in any nest of quotes, expansions, heredocs and compounds. */
const { commands } = fc.letrec((tie) => {
  const either = (...forms) => fc.oneof({ maxDepth: 4, depthIdentifier: 'shell' }, ...forms);
  return {
    quoted: joined(
      either(
        some('§', 'a', ' ', "'", '\\"', '\\\\', '\\$', '#', ')', '(', ';', '<<E'),
        tie('commands').map((text) => `$( ${text}\nprintf .)`),
        some('§', 'a b', '"§"').map((text) => `\${unset:-${text}}`),
      ),
    ),
    word: joined(
      either(
        some('§', 'a', 'a#', "\\'", '\\"', '\\ ', '\\\\', '$((1 << 2))', '${unset:-§}', '`echo b`'),
        some('§', '"', '\\', '$(', '`', ' #', '\n').map((text) => `'${text}'`),
        tie('quoted').map((text) => `"${text}"`),
      ),
    ),
    command: either(
      joined(tie('word'), ' ').map((words) => `printf '<%s>' ${words}`),
      tie('word').map((word) => `v=${word}; printf %s "$v" # it's "§`),
      tie('word').map((word) => `for v in ${word}; do printf %s "$v"; done`),
      fc
        .tuple(fc.constantFrom('END', "'END'", '\\END', '-"END"'), some('§', "'", '"', '$unset ', '\\\\', '#', '\n'))
        .map(([end, text]) => `cat <<${end}\n${text}\nEND`),
      fc
        .tuple(
          fc.constantFrom(['( ', ')'], ['{ ', '} | cat'], ['if true; then ', 'fi'], ['case a in b) ;; a) ', ';; esac']),
          tie('commands'),
        )
        .map(([[open, close], text]) => `${open}${text}\n${close}`),
    ),
    commands: joined(tie('command'), '\n'),
  };
});
const values = joined(fc.constantFrom(...`'"\\$\`;&|()*# \né`, '$(echo x)', '\nEND\n'), '', 8);

test.each(['dash', 'bash'])(
  'on %s, any value prints where a plain word would',
  { timeout: numRuns * 1500 },
  (shell) => {
    const ws = workspace({ 'for a star to match': '' });
    function run(script, variables = {}) {
      const options = { cwd: ws.root, env: { ...ws.env, ...variables }, encoding: 'utf8', stdio: ['ignore'] };
      const { stdout, stderr } = spawnSync(shell, ['-c', script], options);
      return { stdout, stderr };
    }
    const holds = (command, value) => {
      const plain = run(command.replaceAll('§', 'WORD'));
      fc.pre(plain.stderr === '');
      const { script, variables } = bindCommand(command.split(/(§)/).map((part) => (part === '§' ? { value } : part)));
      expect(run(script, variables)).toEqual({ stdout: plain.stdout.replaceAll('WORD', () => value), stderr: '' });
    };
    fc.assert(fc.property(commands, values, holds), { numRuns });
  },
);
