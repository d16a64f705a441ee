description: An agent drafts a text, and revises it on your feedback until you approve
inputs:
  brief:
    type: string
    description: What to write, such as release notes for the latest changes
  file:
    type: string
    description: Where to save the text once you approve
    default: DRAFT.md
steps:
  - id: refine
    type: repeat
    until: '{{steps.gate.data.approved}}'
    max: 5
    onMax: ask
    runSteps:
      # Each round goes on in the conversation of the round before, so the agent knows its last draft.
      - id: draft
        type: agent
        description: Write or revise
        session: '{{previous.draft.sessionId}}'
        prompt: |-
          Write this, and answer with the whole text and nothing else: {{inputs.brief}}
          {{inputs.index > 0 ? 'Your last draft was rejected. Revise it.' : ''}} {{previous.gate.data.feedback ?? ''}}
      - id: gate
        type: suspend
        description: Approve, or say what to change
        message: '{{steps.draft.response}}'
        onReject: continue
        resumeSchema:
          feedback: string
  # If you stop the rounds without approving, nothing is saved.
  - id: save
    type: file
    description: Save the approved text
    condition: '{{steps.refine.met}}'
    action: write
    path: '{{inputs.file}}'
    content: |
      {{steps.refine.last.draft.response}}
