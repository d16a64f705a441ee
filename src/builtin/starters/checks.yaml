description: Lint, test and build at the same time
steps:
  # "after: []" starts a step at once. Without it, a step follows the one above.
  - id: lint
    type: shell
    after: []
    command: npm run --if-present lint
  - id: test
    type: shell
    after: []
    command: npm run --if-present test
  - id: build
    type: shell
    after: []
    command: npm run --if-present build
  - id: report
    type: shell
    after: [lint, test, build]
    # npm passes over a script that the project lacks, so this names those that it has.
    command: |
      ran=$(npm pkg get scripts | sed -nE 's/^ *"(lint|test|build)":.*/\1/p' | xargs)
      test -n "$ran" || { echo 'Nothing was checked: package.json has no lint, test or build script.' >&2; exit 1; }
      echo "All checks passed: $ran"
