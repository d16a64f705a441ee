description: Run ESLint on each file that you save, and show what it finds in the Problems panel
trigger:
  event: file.save
  pattern: '**/*.{js,jsx,mjs,cjs,ts,tsx}'
steps:
  - id: eslint
    type: shell
    description: Lint the saved file
    # A run by hand with no file lints the whole folder.
    # ESLint exits with 1 when it finds problems. The run fails only if ESLint itself does.
    command: node_modules/.bin/eslint -- {{inputs.changedFile ?? '.'}} || [ $? = 1 ]
    problemMatcher: eslint
