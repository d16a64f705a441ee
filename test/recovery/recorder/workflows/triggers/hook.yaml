id: hook
trigger: { webhook: true }
steps:
  - { id: say, type: shell, command: echo hook >> ../ran }
