id: isolated
inputs: { name: string }
worktree: true
steps:
  - {
      id: write,
      type: shell,
      command: 'echo $RECORDED_STAGE > {{inputs.name}}.txt; echo noted > {{run.artifacts}}/note',
    }
  - { id: gate, type: suspend, after: [write] }
  - {
      id: work,
      type: shell,
      after: [gate],
      command: 'cd /tmp/baton-recorded/home && sh ../work held',
      idempotent: true,
    }
  - id: end
    type: shell
    after: [work]
    command: echo $(cat {{inputs.name}}.txt {{run.artifacts}}/note) $RECORDED_STAGE
