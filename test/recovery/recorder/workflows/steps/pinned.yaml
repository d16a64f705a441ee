id: pinned
steps:
  - { id: build, type: shell, command: echo build >> ../ran }
  - { id: gate, type: suspend }
  - id: each
    type: iterator
    items: [a, b]
    runSteps:
      - { id: say, type: shell, command: 'echo {{inputs.item}} | tee -a ../ran' }
  - id: end
    type: shell
    command: echo {{steps.build.stdout}} {{steps.each.results[0].say.stdout}} {{steps.each.results[1].say.stdout}}
