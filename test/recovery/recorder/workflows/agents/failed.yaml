id: failed
steps:
  - id: ask
    type: agent
    prompt: Count.
    agent: plan
    system: Be brief.
    model: mock/m2
    effort: low
    maxTokens: 500
    schema: { type: object, required: [n] }
  - { id: more, type: agent, session: ask, prompt: Chat on. }
  - { id: tool, type: tool, tool: glob, args: { pattern: README.md } }
  - { id: mcp, type: mcp, server: test, tool: send, args: { text: hi } }
  - { id: script, type: script, source: "return agent('Twice.');" }
  - { id: loop, type: loop, loop: bound, goal: Be done. }
  - { id: fix, type: agent, worktree: true, prompt: Write rerun. }
  - { id: land, type: merge, branches: '{{steps.fix.branch}}' }
  - { id: confirm, type: suspend }
  - id: end
    type: shell
    command: >-
      test -e ../go && echo {{steps.ask.data.n}} {{steps.more.response}} {{steps.mcp.result.sent.text}}
      {{steps.script.result}} {{steps.loop.verified}} {{steps.fix.files[0]}}
