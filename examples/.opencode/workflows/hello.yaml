id: hello
name: Hello, Baton
description: Brew a pot of tea, and serve it once you approve. Needs no model or account.

inputs:
  name:
    type: string
    description: Who is the tea for?
    default: Friend

steps:
  - id: order
    type: shell
    description: Take the order
    command: echo "One pot of tea for {{inputs.name}}"

  # Both of these wait only for the order, so they run side by side.
  - id: boil
    type: shell
    description: Boil the water
    after: [order]
    command: |
      for degrees in 20 40 60 80 100; do
        echo "Water at $degrees °C"
        sleep 0.4
      done

  - id: lay-table
    type: shell
    description: Lay the table
    after: [order]
    command: |
      for thing in cups saucers spoons biscuits; do
        echo "Setting out the $thing"
        sleep 0.4
      done

  - id: steep
    type: wait
    description: Let it steep
    after: [boil, lay-table]
    durationMs: 1500

  # With no `after`, a step follows the one above it.
  # Reload the window while this one waits: the run goes on from here.
  - id: taste
    type: suspend
    description: Ask before serving
    message: The tea for {{inputs.name}} is ready. Serve it?

  - id: serve
    type: file
    description: Write the receipt
    action: write
    path: out/receipt.txt
    content: |
      {{steps.order.stdout}}, served hot.
