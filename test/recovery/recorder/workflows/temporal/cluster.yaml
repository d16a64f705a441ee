id: cluster
inputs: { token: string }
secrets: [token]
steps:
  - id: flaky
    type: shell
    command: sh ../once {{run.id}} && echo {{inputs.token}}
    retry: { attempts: 2, delay: 10 }
  - { id: each, type: iterator, items: [a, b], spread: true, runStep: { type: shell, command: 'echo {{inputs.item}}' } }
  - { id: nap, type: wait, durationMs: 100 }
  - { id: script, type: script, source: "return workflow('inner', { name: 'inner' });" }
  - { id: end, type: eval, script: 'return [steps.flaky.stdout, steps.each.count, steps.script.result.data.note];' }
