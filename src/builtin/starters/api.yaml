description: Fetch JSON from an API, with retries, and keep it in a file
inputs:
  url:
    type: string
    description: The address to fetch
steps:
  - id: fetch
    type: http
    url: '{{inputs.url}}'
    headers:
      Accept: application/json
      # A value from the environment is masked in logs and in the history.
      # Authorization: Bearer {{env.API_TOKEN}}
    retry: { attempts: 3, delay: 1s, backoff: 2 }
  - id: save
    type: file
    action: write
    path: responses/{{run.id}}.json
    content: '{{steps.fetch.text}}'
