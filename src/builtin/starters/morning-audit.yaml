description: Each morning, have an agent check the last day's commits, and list its findings under Problems
maxCost: 2 # dollars a run
trigger:
  schedule: { type: daily, at: '08:00' }
steps:
  - id: commits
    type: shell
    description: List the last day's commits
    command: git log --since='24 hours ago' --no-merges --relative --name-status --format='%h %s' -- .
  # A quiet day costs nothing.
  - id: audit
    type: agent
    description: Look for bugs and security holes
    condition: "{{steps.commits.stdout != ''}}"
    findings: true
    prompt: |
      Read the files that these commits changed. Report bugs and security holes that you are sure of, and nothing about style.

      {{steps.commits.stdout}}
