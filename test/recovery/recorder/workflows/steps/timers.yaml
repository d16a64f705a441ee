id: timers
steps:
  - { id: nap, type: wait, durationMs: 5000 }
  - id: flaky
    type: shell
    after: []
    command: echo flaky >> ../ran; sh ../once {{run.id}}
    retry: { attempts: 2, delay: 5000 }
  - { id: end, type: shell, after: [nap, flaky], command: 'echo slept {{steps.nap.durationMs}} | tee -a ../ran' }
