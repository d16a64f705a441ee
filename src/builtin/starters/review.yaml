description: Two agents read your uncommitted changes, and a third weighs what they find
steps:
  - id: diff
    type: shell
    command: git diff HEAD
  - id: bugs
    type: agent
    after: [diff]
    condition: "{{steps.diff.stdout != ''}}"
    prompt: |
      Find bugs in this change. For each, give the file, the line and an input that shows it.

      {{steps.diff.stdout}}
  - id: tests
    type: agent
    after: [diff]
    condition: "{{steps.diff.stdout != ''}}"
    prompt: |
      Which behaviour in this change has no test? Read the project's tests before you answer.

      {{steps.diff.stdout}}
  - id: verdict
    type: agent
    after: [bugs, tests]
    condition: '{{!steps.bugs.skipped}}'
    prompt: |
      Check these findings against the code. Drop those that are wrong, and list the rest, worst first.

      {{steps.bugs.response}}

      {{steps.tests.response}}
