description: Show what is new, and tag a version once you approve
inputs:
  version:
    type: string
    description: The version to release, such as 1.4.0
steps:
  - id: name
    type: shell
    description: Check that the tag is free
    command: |
      version={{inputs.version}}
      tag="v${version#v}"
      git check-ref-format "refs/tags/$tag" || { echo "$tag cannot be the name of a tag." >&2; exit 1; }
      ! git show-ref --quiet --verify "refs/tags/$tag" || { echo "$tag is released already." >&2; exit 1; }
      echo "$tag"
  # You may commit or change branches while the approval waits. The tag goes on what you were shown.
  - id: commit
    type: shell
    description: Note the commit to release
    after: []
    command: git rev-parse --verify HEAD
  - id: changes
    type: shell
    description: List what is new
    command: |
      last=$(git describe --tags --abbrev=0 {{steps.commit.stdout}} 2>/dev/null || true)
      git log --format='- %s' "${last:+$last..}{{steps.commit.stdout}}" --
  - id: approve
    type: suspend
    description: Wait for you
    after: [name, changes]
    message: |-
      Release {{steps.name.stdout}} with these changes?
      {{steps.changes.stdout || 'There are none since the last tag.'}}
  # The tag stays on this machine. Add a step that pushes it, or one that publishes.
  - id: tag
    type: shell
    description: Tag the commit
    command: git tag --annotate --file - {{steps.name.stdout}} {{steps.commit.stdout}}
    stdin: |
      Release {{steps.name.stdout}}

      {{steps.changes.stdout}}
