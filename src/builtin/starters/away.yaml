description: An agent works while you are away, and a chat tells you when it needs you
inputs:
  task:
    type: string
    description: What the agent is to do
# Start it with Run in Background, or `baton run --detach`, and you can close the window.
steps:
  - id: chat
    type: shell
    description: Check that there is a chat to tell
    command: |
      [ -n "$CHAT_WEBHOOK_URL" ] || { echo "Set CHAT_WEBHOOK_URL to your chat's incoming webhook." >&2; exit 1; }
  - id: work
    type: agent
    agent: build
    prompt: '{{inputs.task}}'
  - id: accept
    type: suspend
    description: Wait for you
    message: |-
      The agent has finished. Accept its work?
      {{steps.work.response}}
# These run for the approval, and for whatever the agent asks.
onWait:
  - id: post
    type: http
    description: Tell the chat
    method: POST
    url: '{{env.CHAT_WEBHOOK_URL}}'
    # Slack, Mattermost and Google Chat read `text`. For Discord, call it `content`.
    body:
      text: |-
        "{{inputs.wait.step}}" waits for you: {{inputs.wait.link}}
        {{inputs.wait.message}}
    # If Baton is killed in mid-post, a second message is better than none.
    idempotent: true
    retry: { attempts: 3, delay: 1000, backoff: 2 }
