name: Stand-in for actions/upload-artifact
description: Calls GitHub's own client.
inputs:
  name: {}
  path: {}
  if-no-files-found: {}
  overwrite: {}
  retention-days: {}
runs:
  using: node20
  main: main.cjs
