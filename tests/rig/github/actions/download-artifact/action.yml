name: Stand-in for actions/download-artifact
description: Calls GitHub's own client.
inputs:
  name: {}
  pattern: {}
  merge-multiple: {}
  path: {}
runs:
  using: node20
  main: main.cjs
