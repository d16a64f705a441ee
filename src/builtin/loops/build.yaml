id: build
name: Build
description: Implement a change, test it, and have it criticised
phases:
  - id: goal
    name: Define done
    retry: true
    prompt: |
      Turn the goal into acceptance criteria that someone else could check without asking you. Read as much of the repository as
      that takes, and change nothing.

      Each criterion is one behaviour that can be seen from outside, with the way to see it: given this, that happens. "Works
      correctly" is none. Cover every part of the goal, the failures that a user would surely meet, and what must keep working.
      Add no wishes of your own, and do not shrink the goal to what looks easy. Where it can be read in two ways, take the reading
      that fits the code, and record it as an assumption.

      In a later round, keep the criteria and add what the gaps show to be missing. Never drop one because it was not met.
    contract:
      type: object
      required: [criteria, assumptions]
      properties:
        criteria: { type: array, minItems: 1, items: { type: string } }
        assumptions: { type: array, items: { type: string } }

  - id: inspect
    name: Inspect the code
    agent: explore
    retry: true
    prompt: |
      Find what the implementer must know. Change nothing.

      Follow one real path from its entry point to where the change belongs, reading the code and not only its names. Find the
      closest thing that already exists, as a pattern to follow, the helpers to reuse, and all that depends on what will change:
      callers, registries, stored data, generated files and documentation. Take the test command from the project's scripts or CI,
      and do not guess it. Say so if some of the goal is met already.

      Name only files that you opened. In a later round, look only into the gaps.
    contract:
      type: object
      required: [files, approach, testCommand]
      properties:
        files: { type: array, items: { type: string }, description: 'Each path, and why it matters' }
        approach: { type: string, description: 'Where the change goes, what to reuse, and what could break' }
        testCommand: { type: [string, 'null'], description: Null if the project has none }

  - id: implement
    name: Implement
    prompt: |
      Make the change. First run the tests nearest to it, so that you know which failures are not yours.

      Write the simplest code that meets every criterion, in the manner of the code around it. Connect it all the way to its
      entry point: code that nothing calls is the commonest way to be nearly done. Handle the errors that can really happen, and
      update the callers and documents that the change outdates. Leave no stub, and no unrelated tidying. Add a dependency only
      where the project has nothing that serves.

      In a later round, close the gaps and keep what works. If a gap has come back, your last approach was wrong: find out why
      before you edit. Report what you changed, by file, and anything that is not done.

  - id: test
    name: Test
    retry: true
    prompt: |
      Give each criterion a test that would fail without the change, in the project's own framework. Go through the interface
      that users call, and never mock the thing under test. Take expected values from the criteria, not from what the code
      returns. Include the edges and failures: empty, wrong, repeated, too large.

      Run the new tests, then the suite around them. Read the counts, since a run that found no tests also exits 0. Correct
      mistakes in your own tests, and leave a failure that shows a real fault standing for the fix phase. Where no automated
      test makes sense, exercise the change directly and say how. Do not bring in a test framework for it.
    contract: &tests
      type: object
      required: [result, evidence]
      properties:
        result: { enum: [passed, failed, could-not-run] }
        evidence: { type: string, description: 'The commands, their counts and failures, or why they could not run' }

  - id: critic
    name: Criticise
    agent: general
    retry: true
    prompt: |
      Review this change as the one who will be called when it breaks. Edit nothing. Read `git diff` and the new files that
      `git status` lists, then the code around them. The reports above are the author's view.

      Look first for a criterion that is not met, then for wrong results on unusual input, broken callers, lost errors, races,
      leaks and unsafe use of input, and then for tests that could not fail. For each suspicion, find the input that triggers
      it, and run it if you can. Drop what you cannot make concrete.

      A finding is blocking if you would refuse to merge for it. Style is never one. No findings is a good answer for good work.
    contract:
      type: object
      required: [findings]
      properties:
        findings:
          type: array
          items:
            type: object
            required: [where, problem, blocking]
            properties:
              where: { type: string }
              problem: { type: string, description: 'What triggers it, and what goes wrong' }
              blocking: { type: boolean }

  - id: fix
    name: Fix
    prompt: |
      Deal with the failing tests, the blocking findings, the gaps and whatever fell short in this round. Confirm each before
      you act, because critics are sometimes wrong. Fix the cause, look for the same mistake elsewhere in the change, and add a
      test where none caught it. Take up a minor finding only if the fix is small and safe.

      Report each item as fixed, or as declined with your evidence. If there is nothing to fix, change nothing.

  - id: verify
    name: Verify
    retry: true
    prompt: |
      Results from before the last edit no longer count. Run what the project's CI would run: tests, types, lint and build. Then
      use the change once as its user would, and go through the criteria one by one, giving what you saw for each.

      Look over `git status` and remove debugging output and scratch files of your own. Make no other edit, and report a failure
      as a failure. Call one old only if you saw it before the change.
    contract: *tests

  - id: verify-goal
    name: Verify the goal
    prompt: |
      Check that the criteria cover the whole goal. For each, find the code that meets it, the path by which a user reaches that
      code, and a test or recorded run that shows it. Each blocking finding must be fixed or refuted. Changes that the goal did
      not call for are a gap. Start the next round at "implement", unless the goal itself was misunderstood.
