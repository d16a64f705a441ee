id: bound
maxRounds: 1
check: echo check >> ../ran
phases:
  - { id: draft, prompt: Draft it., validation: echo validation >> ../ran }
  - { id: polish, prompt: Polish it. }
  - { id: verify-goal, prompt: Judge it. }
