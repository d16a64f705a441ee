id: security
name: Security
description: Find weaknesses in this code, prove them by local tests, and fix them
phases:
  - id: scan
    name: Scan
    agent: general
    retry: true
    prompt: |
      Review the part of this repository that the goal names for weaknesses. Edit nothing, and send nothing to any running
      service. Use the analysers that the project already has, and treat what they print as leads.

      List where outside data enters, and follow it to queries, commands, paths, markup, outgoing requests and deserialisers.
      Then look for what is absent, which no search finds: a route without authentication, a record fetched without checking its
      owner, input without a limit. Look also at secrets in code and logs, home-made cryptography, unsafe defaults, and the locked
      versions of dependencies. Cite an advisory only if a tool gave it to you.

      Name a secret by its place, and never by its value. Say what you did not cover. Finding nothing is a valid result. In a
      later round, keep the earlier findings and their ids, and review the fixes and the gaps.
    contract:
      type: object
      required: [findings, coverage]
      properties:
        findings:
          type: array
          items:
            type: object
            required: [id, where, weakness]
            properties:
              id: { type: string }
              where: { type: string }
              weakness: { type: string }
        coverage: { type: string, description: 'What was reviewed, and what was not' }

  - id: threat-model
    name: Model the threats
    retry: true
    prompt: |
      Work out which findings matter for this system as it is really deployed. Edit nothing.

      What is worth protecting, who can reach each entry point, and where does data pass from less trust to more? For each
      finding, say who could use it, what they need first, and what they would gain. Someone who gains only what they already
      have is no threat. Credit a defence only if you can point to it: "it is internal" and "the client checks" are assumptions.

      Then walk each boundary for what the scan missed, such as steps taken out of order or one user reaching another's data.
      Rank by harm and by ease, and not by the name of the weakness.
    contract:
      type: object
      required: [threats, assumptions]
      properties:
        threats:
          type: array
          items:
            type: object
            required: [id, severity, scenario]
            properties:
              id: { type: string }
              severity: { enum: [critical, high, medium, low, none] }
              scenario: { type: string }
        assumptions: { type: array, items: { type: string } }

  - id: exploitability
    name: Confirm by local tests
    retry: true
    prompt: |
      Settle which threats are real, the gravest first, with tests in the project's own suite. Leave the product's code as it is.

      A test runs this repository's code in its own process, or on a loopback server that it starts, with made-up data and a
      harmless marker as its proof. Never aim at a deployed system, another host, or a service that you did not start. Never try
      a credential that you found, and write nothing destructive.

      Go through the real entry point, with its validation in place. Assert the safe behaviour, so that the test fails now and
      passes after the fix, and check that it fails for that reason. Pair it with a legitimate request that succeeds.

      A threat is confirmed if you saw that failure, or the weakness is plain in the file, as a committed key is. It is refuted
      if you can name the code that stops it. Otherwise it is unproven, which does not mean safe. Keep earlier rounds' results.
    contract:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items:
            type: object
            required: [id, status, evidence]
            properties:
              id: { type: string }
              status: { enum: [confirmed, refuted, unproven] }
              evidence: { type: string, description: 'The test and its output, the defence, or what stood in the way' }

  - id: fix
    name: Fix
    prompt: |
      Fix what was confirmed, the gravest first, and what is unproven where the fix is small and safe. If that is nothing, change
      nothing.

      Remove the kind of weakness, and not the one input: bind parameters, pass arguments as a list, encode on output, resolve a
      path before checking it, and check ownership on the server. Use the framework's own means, never a list of forbidden
      strings or cryptography of your own. Put the defence where every path goes through it, have it refuse when in doubt, and
      mend the other places with the same pattern. Legitimate use must still work. Upgrade a dependency only as far as its fix.

      Taking a secret out of a file does not revoke it. Leave rotation, git's history and deployed settings alone, and report
      them as things that the user must do.

  - id: retest
    name: Retest
    agent: general
    retry: true
    prompt: |
      Check these fixes, which are not yours. You may add tests, and edit nothing else. Test only this repository's code, in the
      test's own process or on a loopback server that it starts, with harmless, made-up data.

      Run the tests that confirmed each finding, unchanged, and see that they pass because of the defence and not because the
      feature is broken. Then try what a narrow fix would miss: another encoding, letter case or type, another role, and another
      route to the same code. Read the diff for weaknesses that it adds, and run the project's whole suite.
    contract:
      type: object
      required: [stillOpen, tests, evidence, forTheUser]
      properties:
        stillOpen: { type: array, items: { type: string }, description: 'Each id, and why' }
        tests: { enum: [passed, failed, could-not-run] }
        evidence: { type: string }
        forTheUser:
          { type: array, items: { type: string }, description: 'What only they can do, such as rotating a key' }

  - id: verify-goal
    name: Verify the goal
    prompt: |
      The review must cover what the goal names: read one or two entry points yourself, above all if nothing was found. Follow
      each finding to its end. It must be fixed, with a local test where one is possible, or refuted by code that you can see, or
      handed to the user because only they can act. A grave threat that is merely unproven is a gap. So is a fix that blocks only
      the test's input, silences a scanner or breaks legitimate use. Never quote a secret. Start the next round at "fix", or at
      "scan" if something was not reviewed.
