id: inner
inputs: { name: string }
steps:
  - { id: gate, type: suspend, resumeSchema: { note: string }, timeout: 3600000 }
