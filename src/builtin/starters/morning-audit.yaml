description: Each morning, have an agent check the commits since its last audit, and list its findings under Problems
maxCost: 2 # dollars a run
trigger:
  schedule: { type: daily, at: '08:00' }
steps:
  - id: head
    type: shell
    description: Note the commit to audit up to
    command: git rev-parse --verify HEAD
  # A file in git's own folder lists the commits that audits reached. Without it, an audit goes back one day.
  - id: record
    type: shell
    description: Find the record of earlier audits
    command: |
      file=$(git rev-parse --git-path "baton-audits/$(git rev-parse --show-prefix)"{{run.workflowId}}.txt)
      mkdir -p "$(dirname "$file")"
      test -e "$file" || git rev-list -1 --before='24 hours ago' HEAD > "$file"
      echo "$file"
  - id: commits
    type: shell
    description: List the commits since then
    command: |
      sed 's/^/^/' {{steps.record.stdout}} |
        git log --ignore-missing --stdin --no-merges --relative --name-status --format='%h %s' {{steps.head.stdout}} -- .
  # This waits for the audit, so one that fails is made up the next time. The audit stands last to be the run's result.
  - id: remember
    type: shell
    description: Record how far the audit got
    after: [audit]
    condition: "{{steps.commits.stdout != ''}}"
    command: echo {{steps.head.stdout}} >> {{steps.record.stdout}}
  # A quiet day costs nothing.
  - id: audit
    type: agent
    description: Look for bugs and security holes
    after: [commits]
    condition: "{{steps.commits.stdout != ''}}"
    findings: true
    prompt: |
      Read the files that these commits changed. Report bugs and security holes that you are sure of, and nothing about style.

      {{steps.commits.stdout}}
