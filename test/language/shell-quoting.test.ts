import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { bindCommand } from '../../src/language/shell/bind-command.ts';
import { shellHazards } from '../../src/language/shell/hazards.ts';
import { BatonError } from '../../src/model/errors.ts';

const cwd = mkdtempSync(join(tmpdir(), 'baton-quoting-'));
afterAll(() => rmSync(cwd, { recursive: true }));

/** Each § in a command stands for the value. */
const piecesOf = (command, value = '') => command.split(/(§)/).map((part) => (part === '§' ? { value } : part));

function run(shell, command, value) {
  const { script, variables } = bindCommand(piecesOf(command, value));
  const env = { PATH: process.env.PATH, ...variables };
  const { stdout, stderr } = spawnSync(shell, ['-c', script], { cwd, env, encoding: 'utf8', stdio: ['ignore'] });
  return stdout + stderr;
}

const fragments = [...`'"\\$\`;&|<>(){}[]*?~#! \t\n%-=aé日`, '$(touch x)', '`touch x`', '$HOME', '\nEOF\n', '{{a}}'];
const awkward = fc.array(fc.constantFrom(...fragments), { maxLength: 10 }).map((parts) => parts.join(''));

const portable = [
  [`printf '<%s>' § '§' "§"`, '<§><§><§>'],
  [`printf '<%s>' a§b 'a § b' "a § b" §§`, '<a§b><a § b><a § b><§§>'],
  [`printf '<%s>' \\§ "\\§" '\\§' \\\\§ \\'§ "\\"§"`, `<§><\\§><\\§><\\§><'§><"§>`],
  [`printf '<%s>' $§ "$§" '$§' \\$§`, '<$§><$§><$§><$§>'],
  [`a=1; printf '<%s>' $a§ "$a§" "it's §" 'say "§"'`, `<1§><1§><it's §><say "§">`],
  [`printf '<%s>' "$(printf %s. § '§' "§")" "$( (printf %s. §) )§"`, '<§.§.§.><§.§>'],
  [`printf '<%s>' \${u:-§} "\${u:-§}" "\${u:-"§"}" \${u:-'§'} "\${u:-'§'}"`, `<§><§><§><§><'§'>`],
  [`v=§end; printf '<%s>' "\${v#§}" "\${v#'§'}" "$v"`, '<end><end><§end>'],
  [`case § in §) printf same;; *) printf other;; esac`, 'same'],
  [`case zzz in a|§) printf wrong;; (*) printf %s §;; esac`, '§'],
  [`printf %s "$(case a in a) printf %s. §;; esac) §"`, '§. §'],
  [`v=§ printenv v; export w=§; printenv w`, '§\n§\n'],
  [`for v in § '§'; do printf '<%s>' "$v"; done`, '<§><§>'],
  [`f() { printf %s "$1"§; }; f §`, '§§'],
  [`printf a # it's §\nprintf %s § a#§ $#§`, 'a§a#§0§'],
  [`printf %s $((1 << 2)) \`echo b\` §`, '4b§'],
  [`cat <<EOF\nit's § "§" \\§ $§ $(printf %s. §) \${u:-§}\nEOF\nprintf %s §`, `it's § "§" \\§ $§ §. §\n§`],
  [`cat <<'EOF'\n$a \`b\` \\§ $§ \\\n%END0\né\nEOF\nprintf %s §`, '$a `b` \\§ $§ \\\n%END0\né\n§'],
  [`cat <<-"A B"; cat <<\\C\n\t§\n\tA B\n'§\nC`, `§\n'§\n`],
  [`cat <<'EOF'\nit's $a\nEOF\nprintf %s §`, `it's $a\n§`],
  [`printf %s "$(cat <<'EOF'\n$a §.\nEOF\n)"`, '$a §.'],
  [`sh -c 'printf %s "$1"' _ §`, '§'],
];
const bashOnly = [
  [`printf '<%s>' $'a\\t§\\'\\t' $'\\§' $"§"`, `<a\t§'\t><\\§><§>`],
  [`cat <<< §; cat <(printf %s §)`, '§\n§'],
  [`a=(§ '§'); printf '<%s>' "\${a[@]}"; [[ § == § && zzz != § ]] && printf same`, '<§><§>same'],
  [`v=a-b; printf %s "\${v/-/§}"`, 'a§b'],
];

describe.each(['dash', 'bash'])('on %s', (shell) => {
  const forms = shell === 'bash' ? [...portable, ...bashOnly] : portable;
  const expected = (output, value) => output.replaceAll('§', () => value);

  test.each(forms)('%j keeps a value as it is', (command, output) => {
    const value = `it's "$(touch x)" ; * \\ &\n two`;
    expect(run(shell, command, value)).toBe(expected(output, value));
    expect(existsSync(join(cwd, 'x'))).toBe(false);
  });

  test('any value arrives as the same bytes in every place', () => {
    const [command, output] = [forms.map(([text]) => text).join('\n'), forms.map(([, text]) => text).join('')];
    fc.assert(
      fc.property(fc.oneof(awkward, fc.string({ unit: 'grapheme' })), (value) => {
        expect(run(shell, command, value)).toBe(expected(output, value));
      }),
      { numRuns: 30 },
    );
    expect(existsSync(join(cwd, 'x'))).toBe(false);
  });

  test('a value names the file of a redirection', () => {
    expect(run(shell, 'echo hi >§; cat <§', 'a b*')).toBe('hi\n');
    expect(readFileSync(join(cwd, 'a b*'), 'utf8')).toBe('hi\n');
  });

  test.each([
    [`printf '<%s>' §`, ['a b', '', 1, { c: null }], '<a b><><1><{"c":null}>'],
    [`set -- §; echo $#; §; for v in §; do echo no; done`, [], '0\n'],
    [`v=§; printf '<%s>' "$v" "§" -x=§`, ['a', 'b'], '<["a","b"]><["a","b"]><-x=["a","b"]>'],
    [`§`, ['echo', 'a  b'], 'a  b\n'],
    [`printf %s §`, { a: true }, '{"a":true}'],
  ])('%j with %j', (command, value, output) => expect(run(shell, command, value)).toBe(output));
});

describe('hazards', () => {
  test.each([
    ['eval echo §', 'without eval'],
    ['if true; then A=1 command eval "$(echo §)"; fi', 'without eval'],
    [`sh -c 'echo §'`, '"$1"'],
    ['/bin/bash -o pipefail -lc "echo §"', '"$1"'],
    ['sudo -u me env A=1 bash -c §', '"$1"'],
    [`ls | xargs -n1 sh -c 'echo §'`, '"$1"'],
    [`find . -exec sh -c : \\; -exec sh -c 'echo §' \\;`, '"$1"'],
    ['docker exec box sh -c "echo §"', '"$1"'],
    ['"$SHELL" -c §', '"$1"'],
    ['su me -c §', '"$1"'],
    ['echo "$(f() { sh -c §; })"', '"$1"'],
    [`trap 'rm §' EXIT`, 'variable first'],
    ['alias a=§', 'function'],
    ['ssh -p 22 host ls §', 'as input'],
    ['ssh host <<EOF\nls §\nEOF', 'fed to a shell'],
    [`bash <<'EOF'\nls §\nEOF`, 'fed to a shell'],
    ['cat <<EOF | sudo sh\nls §\nEOF', 'fed to a shell'],
    ['echo § | tee log |\n sh -s', 'fed to a shell'],
    ['{ echo §; } | sh', 'fed to a shell'],
    ['bash <<< §', 'fed to a shell'],
    ['. <(echo §)', 'fed to a shell'],
    ...['echo "$(( (1) + § ))"', '(( § ))', 'for ((i=0; i<§; i++)); do :; done', 'let a=§', 'echo $[§]']
      .concat(['[[ a && § -eq 1 ]]', 'a[§]=1', 'a=([§]=1)', 'echo ${a[§]}', 'echo ${a:1:§}', 'declare -i a=§'])
      .map((command) => [command, 'expr']),
    ...['echo ${§}', 'unset §', 'read -r §', 'printf -v § a', '[[ -v § ]]'].map((command) => [command, 'name']),
    ['echo "`echo §`"', '$(…)'],
    ['cat <<§\na\n', 'fixed word'],
    ['echo >&§', '2>&1'],
    [`${'$('.repeat(100)}§`, 'too deeply'],
  ])('%j is refused', (command, advice) => {
    expect(shellHazards(piecesOf(command))).toEqual([{ index: 1, message: expect.stringContaining(advice) }]);
    expect(() => bindCommand(piecesOf(command))).toThrow(advice);
  });

  test.each([
    'echo eval § && npm run eval -- §',
    'eval "$(ssh-agent -s)"; ssh-add §',
    'eval "$(direnv export §)"',
    'bash § -c §',
    'bash -e build.sh <<EOF\n§\nEOF',
    `find § -name '§' -exec sh -c 'echo "$1"' _ § \\;`,
    'grep bash -c § | grep sh',
    'echo § | grep bash',
    'echo § | xargs sh',
    'echo § || sh',
    'curl -fsS § | sh',
    'ssh -i § -p § me@§ uptime',
    `printf '%s\\n' § | ssh host 'read -r v; echo "$v"'`,
    `v=§; trap 'rm "$v"' EXIT`,
    'echo $(( $(wc -l < §) + 1 )) $(expr § + 1)',
    '[ § -gt 1 ] && [[ § == a && $# -eq 0 ]]',
    'a[1]=§; local b=§; read -p § c',
    "echo `date` § '`§`' # eval `§`",
    'case § in eval) echo §;; sh|let) echo §;; esac',
    'docker run -e A=§ image sh -c \'echo "$A"\'',
    `cat > run.sh <<'EOF'\neval $((§))\nEOF`,
  ])('%j is accepted', (command) => expect(shellHazards(piecesOf(command))).toEqual([]));

  test('raw text is spliced, and judged once it is known', () => {
    const raw = (value) => ({ value, raw: true });
    expect(bindCommand(['eval ', raw('a | b')])).toEqual({ script: 'eval a | b', variables: {} });
    expect(shellHazards([raw('eval'), ' ', { value: '' }])).toEqual([]);
    expect(() => bindCommand([raw('eval'), ' ', { value: '' }])).toThrow('without eval');
  });

  test('a NUL is refused wherever it comes from', () => {
    for (const piece of ['\0', { value: 'a\0' }, { value: ['\0'] }, { value: '\0', raw: true }])
      expect(() => bindCommand(['echo ', piece])).toThrow('NUL');
  });
});

describe('any text', () => {
  const tokens = [...`§§§'"\\$\`;&|<>(){}[]#= \n`, '$(', '${', '$((', '<<', "<<'E'", '\nE\n', '[[ ', 'a=(', '<(', "$'"]
    .concat(['case ', 'in ', 'esac ', 'for ', 'do ', 'done ', '{ ', 'sh ', '-c ', 'sudo ', 'ssh ', 'cat ', 'echo '])
    .concat(['a[', '-o ', 'a', ';;']);
  const textOf = (maxLength) => fc.array(fc.constantFrom(...tokens), { maxLength, size: 'max' }).map((t) => t.join(''));

  function bindOrRefuse(command) {
    const pieces = piecesOf(command, 'SECRET');
    if (shellHazards(pieces).length > 0) expect(() => bindCommand(pieces)).toThrow(BatonError);
    else expect(/SECRET|\0/.test(bindCommand(pieces).script)).toBe(false);
  }

  test('is bound with no value in the script, or refused with a reason', () => {
    fc.assert(fc.property(textOf(30), bindOrRefuse), { numRuns: 3000 });
  });

  test('is scanned without running out of stack or time, however often it repeats', () => {
    for (const token of new Set(tokens)) bindOrRefuse(`${token.repeat(20_000)}§`);
    fc.assert(
      fc.property(textOf(4), (text) => bindOrRefuse(`${text.repeat(5000)}§`)),
      { numRuns: 20 },
    );
  });
});
