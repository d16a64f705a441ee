description: Start the dev server, and deploy once you have looked at it
steps:
  # It keeps serving while the approval waits, and stops when the run ends.
  # For a server that prints no address, give its URL as `ready`.
  - id: preview
    type: shell
    description: Start the server
    command: npm run dev
    background: true
    ready:
      log: 'https?://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+'
    timeout: 2m
  - id: approve
    type: suspend
    description: Wait for you
    message: Look at {{steps.preview.url}}. Deploy it?
  - id: deploy
    type: shell
    description: Deploy
    command: npm run deploy
