id: feature
name: Feature
description: Understand a need, specify it, and build it
extends: build
phases:
  - id: understand
    name: Understand the need
    agent: explore
    prompt: |
      Work out what is being asked for, before anyone designs it. Change nothing.

      Who will use this, to get what done, and what do they do today? Read the project's documentation and the features nearest
      to this one, and note the words, conventions and limits that a new one must share. Check whether it exists in part already.

      Report the need, today's behaviour with its files, the constraints, and what the request leaves open. Keep what the user
      said apart from what you infer. In a later round, look only at what the gaps show was misunderstood.

  - id: spec
    name: Specify
    after: understand
    retry: true
    prompt: |
      Specify the smallest version of the feature that meets the whole need. Write no code and no file: your answer is the spec.

      Describe it from outside, with exact names, defaults and one real example. Say what happens on bad input, with no data,
      without permission, and to the users and data that exist today. Settle each open question the way this project settles
      similar ones, preferring what is easy to change later, and give the reason. Add no option that nobody asked for.

      Nothing that the goal asks for may be put out of scope. In a later round, amend the spec where a gap shows it wrong, and
      never to match what happened to be built.
    contract:
      type: object
      required: [behaviour, decisions, outOfScope]
      properties:
        behaviour: { type: array, minItems: 1, items: { type: string } }
        decisions: { type: array, items: { type: string }, description: 'Each open question, and how it was settled' }
        outOfScope: { type: array, items: { type: string } }

  # These keep the order and the prompts that they have in "build", and move behind the spec.
  - { id: goal, after: spec }
  - { id: inspect, after: goal }
  - { id: implement, after: inspect }
  - { id: test, after: implement }
  - { id: critic, after: test }
  - { id: fix, after: critic }
  - { id: verify, after: fix }

  - id: verify-goal
    prompt: |
      Hold the spec against the goal, and then the code against the spec: nothing that was asked for may have been put out of
      scope. Trace the feature from where a user starts to its result, including one failure. It needs tests, documentation where
      its neighbours have some, and existing users and data must still work. Each blocking finding must be fixed or refuted.
      Start the next round at "implement", or at "spec" if the spec is what is wrong.
