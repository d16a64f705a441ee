id: called
steps:
  - { id: say, type: shell, command: echo called >> ../ran }
