- id: stackwright-check
  name: stackwright check
  description: Builds stackwright at the hook's revision, and checks the repository
  entry: stackwright check
  language: rust
  pass_filenames: false
  always_run: true

- id: stackwright-check-installed
  name: stackwright check
  description: Checks the repository with the stackwright on the PATH
  entry: stackwright check
  language: system
  pass_filenames: false
  always_run: true
