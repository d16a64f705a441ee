id: expired
steps:
  - { id: gate, type: suspend, timeout: 5000 }
onFailure:
  - { id: tell, type: shell, command: echo late >> ../ran }
