description: Three agents read your branch, and their findings go to the Problems panel
maxCost: 3
steps:
  - id: diff
    type: shell
    description: What this branch changes
    # From where it left the first of these that exists, with uncommitted edits to tracked files.
    command: |
      git rev-parse --verify HEAD >/dev/null || exit
      for base in origin/HEAD origin/main origin/master main master HEAD; do
        start=$(git merge-base "$base" HEAD 2>/dev/null) && break
      done
      git diff --relative --no-color --no-ext-diff "$start" | grep '' ||
        { echo "There is nothing to review: no change since $base." >&2; exit 1; }
  - id: bugs
    type: agent
    description: Wrong results
    after: [diff]
    findings: true
    prompt: |
      Find bugs in this change. Check each against the code around it, and give an input that shows it.

      {{steps.diff.stdout}}
  - id: security
    type: agent
    description: Security holes
    after: [diff]
    findings: true
    prompt: |
      Find security holes in this change. For each, say where the untrusted value comes from.

      {{steps.diff.stdout}}
  - id: tests
    type: agent
    description: Missing tests
    after: [diff]
    findings: true
    prompt: |
      Which behaviour in this change has no test? Read the project's tests before you answer.

      {{steps.diff.stdout}}
  - id: report
    type: eval
    description: Gather the findings
    after: [bugs, security, tests]
    script: |
      const found = [...steps.bugs.findings, ...steps.security.findings, ...steps.tests.findings];
      return found.map(({ file, line, message }) => `${file}:${line}: ${message}`).join('\n') || 'Nothing found.';
