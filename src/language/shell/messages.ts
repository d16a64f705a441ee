const RAW = 'If the value is shell text that you trust, write {{raw(…)}}.';
const AS_ARGUMENT = `Pass it as an argument instead: sh -c 'echo "$1"' _ {{…}}.`;

/** Why a value is unsafe at a place in a command, and the safe way to write it. */
export const messages = {
  eval: `eval would run this value as code. Run the command without eval. ${RAW}`,
  script: `A second shell would run this value as code. ${AS_ARGUMENT}`,
  fed: `This value is fed to a shell, which would run it as code. ${AS_ARGUMENT}`,
  trap: `trap would run this value as code. Put it in a variable first: v={{…}}; trap 'rm "$v"' EXIT.`,
  alias: 'An alias would run this value as code. Use a function instead: name() { echo {{…}}; }.',
  remote: `The remote shell would run this value as code. Send it as input instead: printf '%s\\n' {{…}} | ssh host 'read -r v; echo "$v"'.`,
  arithmetic:
    'Shell arithmetic can run a value as code. Compute with $(expr {{…}} + 1), and compare with [ {{…}} -gt 1 ].',
  name: 'The shell can run a value as code where it expects the name of a variable. Write the name out: name={{…}}.',
  backticks: 'Text in backticks is parsed twice. Write $(…) instead.',
  delimiter: 'A value cannot mark the end of a heredoc. Use a fixed word, such as <<EOF.',
  descriptor: 'The shell can expand a value twice after >& or <&. To write to a file, use > {{…}} 2>&1.',
  nesting: 'This command is nested too deeply to pass a value safely. Move it to a script, and pass the value to that.',
} as const;
