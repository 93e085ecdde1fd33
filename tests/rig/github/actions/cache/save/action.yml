name: Stand-in for actions/cache/save
description: Calls GitHub's own client.
inputs:
  path: {}
  key: {}
runs:
  using: node20
  main: main.cjs
