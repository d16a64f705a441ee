id: paused
trigger: { webhook: true }
steps:
  - { id: say, type: shell, command: echo paused >> ../ran }
