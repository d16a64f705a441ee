id: gate
inputs: { name: string, waits: boolean }
steps:
  - { id: gate, type: suspend, condition: '{{inputs.waits}}' }
  - { id: say, type: shell, command: 'echo {{inputs.name}} | tee -a ../ran' }
