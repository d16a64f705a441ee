description: Three agents read your branch, and their findings go to the Problems panel
maxCost: 3
steps:
  - id: diff
    type: shell
    description: What this branch changes
    # From where it left the first of these that exists, with uncommitted edits and new files.
    # Those are added to a copy of git's index, so nothing is staged.
    command: |
      git rev-parse --verify HEAD >/dev/null
      for base in origin/HEAD origin/main origin/master main master HEAD; do
        start=$(git merge-base "$base" HEAD 2>/dev/null) && break
      done
      copy=$(mktemp -d)
      trap 'rm -r "$copy"' EXIT
      cp -p "$(git rev-parse --git-path index)" "$copy/index"
      export GIT_INDEX_FILE="$copy/index"
      git add --intent-to-add -- . ':!.opencode/workflows/{{run.workflowId}}.yaml'
      git -c core.quotePath=false -c core.bigFileThreshold=4m \
        diff --relative --no-color --no-ext-diff --src-prefix=a/ --dst-prefix=b/ "$start"
  - id: marked
    type: shell
    description: What .gitattributes marks as generated
    after: []
    command: git ls-files -z -co --exclude-standard ':(attr:linguist-generated)' ':(attr:linguist-generated=true)'
  - id: split
    type: eval
    description: Leave out generated files, and split the rest
    after: [diff, marked]
    script: |
      const PART = 80_000; // characters in one prompt
      const GENERATED = /(\.lockb?|[-.]lock\.(json|yaml|hcl)|shrinkwrap\.json|\bgo\.sum|\.min\.(js|css)|\.(js|css)\.map)$/;
      const [parts, leftOut] = [[], []];
      const add = (text) => {
        if (parts.length > 0 && parts.at(-1).length + text.length <= PART) parts[parts.length - 1] += text;
        else parts.push(text);
      };
      for (const change of steps.diff.stdout.split('\ndiff --git ').filter(Boolean)) {
        const names = change.split('\n', 1)[0].replace(/^diff --git /, '');
        const file = /.* "?b\/(.*?)"?$/.exec(names)[1];
        const body = `${change.slice(change.indexOf('\n') + 1)}\n`;
        if (GENERATED.test(file) || steps.marked.lines.includes(file)) leftOut.push(`${file} (generated)`);
        else if (/^Binary files /m.test(body.slice(0, 2000))) leftOut.push(`${file} (binary, or over 4 MB)`);
        else
          for (let start = 0, end; start < body.length; start = end) {
            end = body.lastIndexOf('\n', start + PART) + 1;
            if (end <= start) end = start + PART;
            add(`diff --git ${names}${start > 0 ? ' (continued)' : ''}\n${body.slice(start, end)}`);
          }
      }
      const note = leftOut.length > 0 ? `\nNot reviewed: ${leftOut.join(', ')}.` : '';
      if (parts.length === 0) throw new Error(`There is nothing to review on this branch.${note}`);
      return { parts, note };
  - id: each
    type: iterator
    description: Review each part
    items: '{{steps.split.result.parts}}'
    runSteps:
      - id: bugs
        type: agent
        description: Wrong results
        findings: true
        prompt: |
          Find bugs in this change. Check each against the code around it, and give an input that shows it.

          {{inputs.item}}
      - id: security
        type: agent
        description: Security holes
        after: []
        findings: true
        prompt: |
          Find security holes in this change. For each, say where the untrusted value comes from.

          {{inputs.item}}
      - id: tests
        type: agent
        description: Missing tests
        after: []
        findings: true
        prompt: |
          Which behaviour in this change has no test? Read the project's tests before you answer.

          {{inputs.item}}
  - id: report
    type: eval
    description: Gather the findings
    script: |
      const found = steps.each.results.flatMap(({ bugs, security, tests }) => [bugs, security, tests].flatMap((step) => step.findings));
      const lines = found.map(({ file, line, message }) => `${file}:${line}: ${message}`);
      return (lines.join('\n') || 'Nothing found.') + steps.split.result.note;
