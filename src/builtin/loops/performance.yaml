id: performance
name: Performance
description: Measure, remove the bottleneck, and prove the gain
phases:
  - id: measure
    name: Measure
    retry: true
    prompt: |
      Get a baseline that can be repeated. Leave the product's code as it is.

      Choose the one metric that the goal is about, and a workload of realistic size and shape. Use the project's benchmark if it
      has one that fits, or else write a small one and keep it. Measure the build that users run, make sure that the result is
      used and correct, and keep set-up out of the timing. Warm up, unless a cold start is the point. Take at least five runs,
      one at a time, and give their median and range. If the range would hide the gain that is wanted, lengthen the run or count
      something steadier, such as queries or allocations. Run the tests too, and note which fail already.

      Never estimate a number: if you cannot measure, give null and the reason. In a later round, the baseline stays that of the
      original code, unless a gap says that it was measured wrongly.
    contract:
      type: object
      required: [metric, command, median, notes]
      properties:
        metric: { type: string, description: 'What is measured, its unit, and the target if the goal has one' }
        command: { type: [string, 'null'] }
        median: { type: [number, 'null'] }
        notes: { type: string, description: 'The workload, each run, and the state of the tests' }

  - id: profile
    name: Profile
    prompt: |
      Find where the time or memory goes under that workload, in the code as it is now. Use the runtime's profiler, a query plan,
      or timers around the stages. Reading code gives only guesses.

      Compare elapsed time with processor time, since waiting does not show in a CPU profile. Look at the number of calls as well
      as their cost, and run two sizes of input to see how it grows. Check that the parts add up to the whole, and that you are
      not profiling the benchmark itself.

      Optimise nothing. Remove your timers and profile files, and report the largest costs, each with its place and its share.

  - id: identify
    name: Identify the bottleneck
    retry: true
    prompt: |
      Choose what to change, from the profile. Edit nothing yet.

      A part's share of the total is the most that improving it can give, so do that sum first. Ask why the work is done at all.
      In order, prefer not doing it, a better algorithm or index, batching it, caching it, doing it in parallel, and only then
      tuning it. Weigh each gain against the risk and the complexity that it brings.

      Give at most three candidates, the best first, and none that an earlier round tried in vain. Give none if the target is met
      already, or the cost lies outside this code.
    contract:
      type: object
      required: [candidates, reasoning]
      properties:
        candidates: { type: array, items: { type: string }, description: 'The place, the change and the expected gain' }
        reasoning: { type: string }

  - id: optimize
    name: Optimise
    prompt: |
      Apply the best candidate, run the tests, and measure. Keep it only if the gain is clear of the noise, and otherwise undo it.
      Take the next only while the goal is unmet, and one at a time, so that each gain has a known cause.

      Results must stay the same, including their order, precision and errors. A cache needs a bound and a rule for going stale.
      Parallel work needs a limit. Do not touch the benchmark or its data, and do not move work to where it is not timed.

      With no candidate, or no way to measure, change nothing. Report what you kept and what you undid, with the numbers.

  - id: benchmark
    name: Benchmark
    retry: true
    prompt: |
      Measure the finished code with the baseline's very command, workload and number of runs. Rebuild first, and leave nothing
      else of yours running. Report every run, and do not repeat until you like the result.

      Also try an input of another size or shape, and look at what may have paid for the gain, such as memory or the first call.
      Then run the project's tests. Change no code.
    contract:
      type: object
      required: [median, tests, notes]
      properties:
        median: { type: [number, 'null'], description: In the unit of the baseline. Null if it could not be measured }
        tests: { enum: [passed, failed, could-not-run] }
        notes: { type: string, description: 'The command, each run, and the other input' }

  - id: compare
    name: Compare
    agent: general
    retry: true
    prompt: |
      Judge the claimed gain as a sceptic. Edit nothing. Read the benchmark and `git diff`, and run the benchmark once yourself.

      Were both sides measured alike? Do their ranges overlap? Does the change explain a gain of that size? One larger than the
      part's share of the profile usually means skipped work, or a cache that only the benchmark's repeated input would hit.
      Give before, after and their ratio, say whether the goal's target is met, and name what became worse.
    contract:
      type: object
      required: [result, evidence, costs]
      properties:
        result: { enum: [better, within-noise, worse, not-comparable] }
        evidence: { type: string }
        costs: { type: array, items: { type: string } }

  - id: verify-goal
    name: Verify the goal
    prompt: |
      There must be measurements from before and after, of the same workload, that differ by more than their noise and reach any
      target in the goal. Code that merely looks faster does not count. Read the benchmark for work that was dropped or moved out
      of the timing, and the diff for changed results, stale or unbounded caches, and races. Start the next round at "profile"
      if more gain is needed, since the bottleneck will have moved, and at "measure" only if the baseline is unsound.
