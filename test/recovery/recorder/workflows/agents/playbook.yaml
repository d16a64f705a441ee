id: playbook
instructions: Play it.
agent: build
