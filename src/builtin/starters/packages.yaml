description: Run the tests of each package in the repository, four at a time
steps:
  - id: find
    type: shell
    command: git ls-files -z ':(glob)**/package.json'
  - id: folders
    type: eval
    description: Take the folder of each package.json
    script: |
      const files = steps.find.stdout.split('\0').filter(Boolean);
      const folders = files.map((file) => file.split('/').slice(0, -1).join('/')).filter(Boolean);
      return folders.length > 0 ? folders : ['.'];
  - id: each
    type: iterator
    items: '{{steps.folders.result}}'
    concurrency: 4
    runSteps:
      - id: test
        type: shell
        cwd: '{{inputs.item}}'
        command: npm run --if-present test
