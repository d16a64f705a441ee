id: inner
inputs: { name: string, waits: { type: boolean, default: false } }
steps:
  - { id: before, type: shell, command: 'echo {{inputs.name}} | tee -a ../ran' }
  - { id: flaky, type: shell, condition: '{{inputs.waits}}', command: 'sh ../once {{run.id}}-inner' }
  - { id: gate, type: suspend, condition: '{{inputs.waits}}' }
  - { id: work, type: shell, condition: '{{inputs.waits}}', command: sh ../work held }
  - { id: after, type: shell, command: 'echo after {{steps.before.stdout}} | tee -a ../ran' }
