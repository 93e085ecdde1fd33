- id: gen-ci-check
  name: gen-ci --check
  description: Fails when the workflow differs from what its matrix generates.
  entry: gen-ci --check
  language: python
  pass_filenames: false
  always_run: true # a deleted workflow is drift too, and pre-commit passes on no deleted file
