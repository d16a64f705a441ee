description: A first run, which works in any folder and changes nothing
steps:
  - id: folder
    type: shell
    description: Name this folder
    command: basename "$PWD"
  # "after: []" starts a step at once. Without it, a step follows the one above.
  - id: count
    type: shell
    description: Count what it holds
    after: []
    command: ls | wc -l | tr -d ' '
  - id: greet
    type: shell
    description: Click a step to see its output
    after: [folder, count]
    command: echo "Hello from {{steps.folder.stdout}}, which holds {{steps.count.stdout}} files and folders."
