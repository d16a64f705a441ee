description: Show what is new, and tag a version once you approve
inputs:
  version:
    type: string
    description: The version to release, such as 1.4.0
steps:
  - id: changes
    type: shell
    description: List the commits since the last tag
    command: |
      last=$(git describe --tags --abbrev=0 2>/dev/null || true)
      git log --format='- %s' "${last:+$last..}HEAD"
  - id: approve
    type: suspend
    message: |-
      Release {{inputs.version}} with these changes?
      {{steps.changes.stdout}}
  # The tag stays on this machine. Add a step that pushes it, or one that publishes.
  - id: tag
    type: shell
    command: git tag --annotate v{{inputs.version}} --file -
    stdin: |
      Version {{inputs.version}}

      {{steps.changes.stdout}}
