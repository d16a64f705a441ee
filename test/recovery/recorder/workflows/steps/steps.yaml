id: steps
inputs: { token: string }
secrets: [token]
timeout: 600000
steps:
  - id: flaky
    type: shell
    command: echo flaky >> ../ran; sh ../once {{run.id}} && echo {{inputs.token}} {{env.RECORDED_VALUE}}
    retry: { attempts: 2, delay: 10 }
  - id: each
    type: iterator
    items: [a, b]
    retry: { attempts: 2, delay: 10 }
    runSteps:
      - id: say
        type: shell
        command: echo each >> ../ran; sh ../once {{run.id}}-each && echo got {{inputs.item}}
      - { id: count, type: eval, script: 'return steps.say.stdout.length + inputs.index;' }
  - id: plan
    type: eval
    script: |
      return { workflow: { steps: [{ id: 'made', type: 'shell', command: 'echo made | tee -a ../ran' }] } };
  - { id: nap, type: wait, durationMs: 10 }
  - { id: never, type: shell, condition: 'false', command: echo never >> ../ran }
  - id: login
    type: suspend
    resumeSchema: { type: object, properties: { word: { type: string, format: password } }, required: [word] }
  - { id: gate, type: suspend, resumeSchema: { note: string }, timeout: 3000000000000 }
  - id: last
    type: iterator
    items: [x, held, z]
    runStep: { type: shell, command: 'sh ../work {{inputs.item}}' }
  - id: end
    type: shell
    command: >-
      echo {{steps.login.data.word}} >> ../ran;
      echo {{steps.flaky.stdout}} {{env.RECORDED_VALUE}} {{steps.each.results[1].say.stdout}}
      {{steps.each.results[1].count.result}} {{steps.plan.result.stdout}} {{steps.gate.data.note}} | tee -a ../ran
finally:
  - { id: tidy, type: shell, command: echo tidy >> ../ran }
