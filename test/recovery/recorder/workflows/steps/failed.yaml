id: failed
inputs: { token: string, url: string }
secrets: [token]
steps:
  - id: shell
    type: shell
    command: echo shell >> ../ran; echo {{inputs.token}} $MORE $(cat)
    cwd: .
    env: { MORE: more }
    stdin: piped
    failOnError: true
  - { id: safe, type: shell, safe: true, command: sh, args: [../work, safe] }
  - { id: http, type: http, url: '{{inputs.url}}', method: POST, headers: { x-note: note }, body: { n: 1 } }
  - { id: write, type: file, action: write, path: note.txt, content: noted }
  - { id: read, type: file, action: read, path: note.txt }
  - { id: eval, type: eval, script: 'return steps.read.content.length;' }
  - { id: wait, type: wait, durationMs: 10 }
  - { id: gate, type: suspend, description: Go on?, resumeSchema: { note: string } }
  - id: each
    type: iterator
    items: [a, b]
    retry: { attempts: 2, delay: 10 }
    runStep: { type: shell, command: 'echo each >> ../ran; sh ../once failed && echo {{inputs.item}}' }
  - { id: sub, type: workflow, workflow: inner, inputs: { name: sub } }
  - { id: confirm, type: suspend }
  - id: end
    type: shell
    command: >-
      test -e ../go && echo {{steps.shell.stdout}} {{steps.http.text}} {{steps.eval.result}} {{steps.gate.data.note}}
      {{steps.each.results[1].stdout}} {{steps.sub.result.stdout}} | tee -a ../ran
