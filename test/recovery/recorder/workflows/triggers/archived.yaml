id: archived
trigger: { webhook: true }
steps:
  - { id: say, type: shell, command: echo archived >> ../ran }
