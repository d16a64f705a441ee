id: bug
name: Bug
description: Reproduce a bug, fix its cause, and keep it fixed
phases:
  - id: reproduce
    name: Reproduce
    retry: true
    prompt: |
      See the bug happen before you think about its cause. Leave the product's code as it is.

      Find the shortest command that shows it: an existing test, a new one, or a few lines of script. Check that it fails with
      the reported symptom, and not from a missing dependency or a mistake of yours. Say what should happen instead, and how you
      know. If it comes and goes, run it many times, count the failures, and try to force the timing or order that brings it on.
      Run the tests around it too, and note which fail already.

      If you cannot reproduce it, say so, with what you tried and how your setting may differ. Never pass off another failure as
      this one. In a later round with a patch in place, keep the first reproduction in your answer, and add what still fails.
    contract:
      type: object
      required: [reproduced, command, expected, actual]
      properties:
        reproduced: { type: boolean }
        command: { type: [string, 'null'], description: Null if nothing shows the bug }
        expected: { type: string }
        actual: { type: string, description: 'The output as it was printed, or what you tried in vain' }

  - id: isolate
    name: Isolate
    prompt: |
      Find the first place where a right value becomes a wrong one. That is often far from where the error is raised.

      Shrink the input until all that is left matters. Compare it with the nearest case that works, changing one thing at a time.
      Look at real values halfway along the path, and halve again: what code looks as if it does is no evidence. If it once
      worked, read `git log -p` for those files, but do not bisect in the user's working tree. Without a reproduction, work back
      from the symptom, and say that this is inference.

      Fix nothing yet, and take out any logging that you added. Report the file and line, the values seen, and what you ruled out.

  - id: hypothesize
    name: Find the cause
    retry: true
    prompt: |
      State the cause as a chain: this condition makes this code do that, which gives the symptom. It must explain everything
      that was seen, including the cases that work. "The value is null" is a symptom. Why is it null?

      Think of at least one rival explanation, and run an experiment whose result differs between the two. Call the cause
      confirmed only if you predicted a result and then saw it. Search for the same mistake elsewhere. Leave no edits behind.

      If an earlier patch did not cure the bug, count that against the earlier explanation.
    contract:
      type: object
      required: [cause, confirmed, evidence]
      properties:
        cause: { type: string, description: 'With its file and line, or what is still unknown' }
        confirmed: { type: boolean }
        evidence: { type: string }
        alsoAffected: { type: array, items: { type: string } }

  - id: patch
    name: Patch
    prompt: |
      Remove the cause with the smallest change, at the place where things first go wrong, and wherever else the same cause is
      at work. Read the callers first, as some may rely on the old behaviour. A catch, a default, a retry or a longer wait that
      only hides the symptom is no fix. Do not refactor on the way.

      Run the reproduction. If it still fails, undo your edit before you try another, and likewise undo an earlier round's patch
      that proved wrong. If there is neither a reproduction nor a cause that you can show in the code, or the behaviour turns
      out to be right, change nothing and say what is needed to go on.

  - id: regression-test
    name: Add a regression test
    retry: true
    prompt: |
      Leave a test in the project's suite that fails if this bug returns. Name it for the behaviour, assert the right result and
      not merely the absence of an error, and add the neighbouring cases that share the cause. For a race, force the order rather
      than sleeping. If an existing test already does all this, name it and add none.

      Prove it: take the patch out by editing, see the test fail with the bug's symptom, put the patch back, and see it pass.
      Check that the patch is back before you answer.
    contract:
      type: object
      required: [test, failsWithoutPatch, evidence]
      properties:
        test: { type: [string, 'null'], description: 'Its file and name, or null if none could be written' }
        failsWithoutPatch: { type: boolean, description: True only if you saw it fail }
        evidence: { type: string }

  - id: verify
    name: Verify
    retry: true
    prompt: |
      Run the first reproduction unchanged, and the case as the user reported it. For a bug that came and went, repeat it enough
      times that the old rate would have shown several failures. Then run the project's tests, types and lint, and compare with
      the failures that were there before.

      Remove logging and scratch files of your own. Make no other edit, and report a failure as a failure.
    contract:
      type: object
      required: [result, evidence]
      properties:
        result: { enum: [passed, failed, could-not-run] }
        evidence: { type: string, description: 'The commands, their counts and failures, or why they could not run' }

  - id: verify-goal
    name: Verify the goal
    prompt: |
      The bug that was reproduced must be the one that was reported. Follow its input through the patched code yourself: the
      cause must be gone, and not just its symptom, for inputs like it too. A test must exist that the old code would fail. A bug
      that was never reproduced or shown in the code is not fixed. Start the next round at "hypothesize" if the cause is wrong,
      at "patch" if the fix is partial, and at "regression-test" if only the test is lacking.
