description: An agent mends the code until the tests pass, within five rounds and a cost bound
inputs:
  command:
    type: string
    description: The command that runs your tests
    default: npm test
  maxCost:
    type: number
    description: Dollars to spend before you are asked. 0 is no bound.
    default: 2
    minimum: 0
steps:
  - id: test
    type: shell
    description: Skip the rest if they pass
    command: set -e; {{raw(inputs.command)}}
    failOnError: false
  - id: mend
    type: loop
    condition: '{{steps.test.exitCode != 0}}'
    goal: Make `{{inputs.command}}` pass by mending the code, with no test weakened, skipped or removed.
    check: '{{raw(inputs.command)}}'
    maxRounds: 5
    maxCost: '{{inputs.maxCost}}'
    phases:
      - id: fix
        name: Fix
        prompt: Run the tests, find the cause of each failure, and remove it with the smallest change.
