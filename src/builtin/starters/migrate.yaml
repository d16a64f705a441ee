description: Have agents make one change in many files, each in a worktree, and merge once you approve
maxCost: 20 # dollars, for all the agents together
inputs:
  change:
    type: string
    description: What to do in each file, such as "Replace require with import".
  files:
    type: string
    description: A folder, or a pattern such as src/**/*.js. Files with uncommitted edits are left out.
steps:
  - id: tracked
    type: shell
    description: List the files that match
    command: git ls-files -z -- ':(glob){{inputs.files}}'
  - id: edited
    type: shell
    description: List those with uncommitted edits
    command: git diff HEAD --name-only --relative -z -- ':(glob){{inputs.files}}'
  # A worktree holds only what is committed, and a merge never touches a file that you are editing.
  - id: choose
    type: eval
    description: Leave your edits out
    script: |
      const [tracked, edited] = [steps.tracked.lines, steps.edited.lines];
      const files = tracked.filter((file) => !edited.includes(file));
      if (tracked.length === 0) throw new Error(`No file that git tracks matches ${inputs.files}.`);
      if (files.length === 0) throw new Error('Each of these files has uncommitted edits. Commit them first.');
      return { files, leftOut: edited };
  - id: each
    type: iterator
    items: '{{steps.choose.result.files}}'
    concurrency: 4
    runStep:
      id: change
      type: agent
      worktree: true
      prompt: |
        Change {{inputs.item}}, and no other file. If it needs no change, leave it as it is.

        {{inputs.change}}
  - id: summary
    type: eval
    description: Count what was changed
    script: |
      const { files, leftOut } = steps.choose.result;
      const changed = steps.each.results.filter((result) => result.changed).length;
      const note = leftOut.length > 0 ? ` Left out for your uncommitted edits: ${leftOut.join(', ')}.` : '';
      return { changed, text: `Agents changed ${changed} of ${files.length} files.${note}` };
  - id: approve
    type: suspend
    description: Ask before merging
    condition: '{{steps.summary.result.changed}}'
    message: '{{steps.summary.result.text}} Merge their work?'
  - id: merge
    type: merge
    branches: '{{steps.each.results}}'
    squash: '{{inputs.change}}' # the message of the one commit that holds it all
