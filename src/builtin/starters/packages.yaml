description: Run the tests of each package in the repository, four at a time
steps:
  - id: find
    type: shell
    command: git ls-files -z ':(glob)*/**/package.json'
  - id: each
    type: iterator
    # A repository with no packages in it is one itself.
    items: "{{steps.find.stdout ? steps.find.lines : ['package.json']}}"
    concurrency: 4
    failFast: false # test them all, and then name those that failed
    runSteps:
      - id: test
        type: shell
        command: cd "$(dirname ./{{inputs.item}})" && npm run --if-present test
