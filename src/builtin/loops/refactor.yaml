id: refactor
name: Refactor
description: Improve the structure of code, and keep its behaviour
phases:
  - id: analyze
    name: Analyse
    agent: explore
    retry: true
    prompt: |
      Map the code that the goal names. Change nothing.

      Say what makes it hard to work with, in terms that can be counted again afterwards: copies of one rule, branches, cycles,
      places to edit for one change. Then list what outsiders can observe, and so must survive: exports, results, errors, the
      order of side effects, stored formats and quirks. Search for uses by string too, in configuration, templates and
      reflection. Code that looks alike may differ on purpose, so compare it line by line. Note what no test covers.

      In a later round, keep the original findings, which are the baseline, and add what the gaps show was missed.
    contract:
      type: object
      required: [problems, mustKeep, untested]
      properties:
        problems: { type: array, items: { type: string }, description: Each with its place. Empty if the code is fine }
        mustKeep: { type: array, items: { type: string } }
        untested: { type: array, items: { type: string } }

  - id: propose
    name: Propose
    retry: true
    prompt: |
      Plan the least restructuring that achieves the goal. Edit nothing yet.

      Give it as small, named moves, such as extract, inline, move and rename, after each of which the tests still pass. Each
      must answer a problem that was found. Prefer removing code to adding a layer, and make no abstraction for a single use or
      an imagined one. Keep fixes, features and upgrades out of it.

      If the code already is as the goal wants, propose no steps and say why. In a later round, plan only for the gaps.
    contract:
      type: object
      required: [outcome, steps]
      properties:
        outcome: { type: string, description: 'What will be simpler, and how one will tell' }
        steps: { type: array, items: { type: string } }

  - id: validate
    name: Validate the plan
    agent: general
    retry: true
    prompt: |
      Decide whether this plan, which is not yours, can be carried out safely. Leave the product's code as it is.

      Check each step against the real callers for a change in behaviour: order of evaluation, shared state, error types, null
      against missing, timing, public names. Run the tests, and record their counts and failures as the baseline. Where the plan
      touches behaviour that no test holds, add tests through the public interface that pin what the code does today, even where
      that looks wrong, and see them pass.

      List the steps to change or leave out. In a later round, repeat the first baseline in your answer.
    contract:
      type: object
      required: [safe, baseline, objections]
      properties:
        safe: { type: boolean, description: 'Whether to go ahead, once the objections are heeded' }
        baseline: { type: string, description: 'The command and its counts, or why tests could not run' }
        objections: { type: array, items: { type: string } }

  - id: refactor
    name: Refactor
    prompt: |
      Carry out the plan, heeding the objections. If it was found unsafe, do only the steps that nobody objected to. If it has
      no steps, change nothing.

      Make one move at a time, and run the nearest tests after each. When they fail, undo the move and take a smaller one. Tests
      may follow a rename, but what they expect must not change. Finish the job: move every caller, delete what is now dead, and
      update comments and documents. Do not reformat lines that you have no other reason to touch.

      If you find a bug, keep it and report it. Report also where you left the plan, and why.

  - id: test
    name: Test
    retry: true
    prompt: |
      Run the baseline's command, and the project's types, lint and build. Compare the counts as well as the result: a moved file
      can silently drop its tests. Search for the old names and paths, in strings and configuration too.

      A new failure means that behaviour changed. Mend the code or undo that move, and run everything again. Never update an
      expectation or a snapshot to fit.
    contract:
      type: object
      required: [result, evidence]
      properties:
        result: { enum: [passed, failed, could-not-run] }
        evidence: { type: string, description: 'The commands, and their counts beside the baseline' }

  - id: compare
    name: Compare
    agent: general
    retry: true
    prompt: |
      Read the old code beside the new, using `git diff` and the new files that `git status` lists. Edit nothing.

      Is it the same? Go through what had to be kept, and look where tests seldom do: error paths, defaults, empty input, order,
      and the small differences between copies that were merged. Where in doubt, run both versions on the same input.

      Is it better? Count again what the analysis counted. Complexity that has only moved, or now lies behind more indirection, is
      no improvement.
    contract:
      type: object
      required: [behaviourChanges, improved, evidence]
      properties:
        behaviourChanges: { type: array, items: { type: string } }
        improved: { type: boolean }
        evidence: { type: string }

  - id: verify-goal
    name: Verify the goal
    prompt: |
      The structure that the goal asks for must be there in full, with no old copy or half-moved caller left. Behaviour must be
      the same: a changed expectation, fewer tests, or a changed public interface that the goal did not ask for is a gap, and so
      is a fix or feature slipped in. Start the next round at "refactor", or at "propose" if the plan cannot reach the goal.
