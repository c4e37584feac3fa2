- id: comgen
  name: comgen
  description: Checks the Javadoc of the methods that the commit, or the given range, changes.
  entry: comgen check --staged
  language: python
  types: [java]
  require_serial: true
  # Warnings do not fail the hook, and pre-commit hides the output of a hook that passes.
  verbose: true

- id: comgen-all
  name: comgen (whole files)
  description: Checks the Javadoc of every method in the given files.
  entry: comgen check
  language: python
  types: [java]
  require_serial: true

- id: comgen-apply
  name: comgen apply
  description: Writes the Javadoc that the changed methods need, and stops the commit so that it can be read.
  entry: comgen apply --staged
  language: python
  types: [java]
  require_serial: true
  verbose: true
