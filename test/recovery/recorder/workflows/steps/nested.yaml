id: nested
steps:
  - { id: first, type: workflow, workflow: inner, inputs: { name: one } }
  - { id: second, type: workflow, workflow: inner, inputs: { name: two } }
  - id: retried
    type: workflow
    workflow: inner
    inputs: { name: three, waits: true }
    retry: { attempts: 2, delay: 10 }
  - id: end
    type: shell
    command: echo {{steps.first.result.stdout}}, {{steps.second.steps.before.stdout}}, {{steps.retried.result.stdout}}
