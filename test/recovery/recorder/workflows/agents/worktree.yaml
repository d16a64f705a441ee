id: worktree
inputs: { name: string }
steps:
  - { id: fix, type: agent, worktree: true, prompt: 'Write {{inputs.name}}.' }
  - { id: gate, type: suspend }
  - { id: land, type: merge, branches: '{{steps.fix.branch}}' }
