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
    command: echo "All checks passed"
