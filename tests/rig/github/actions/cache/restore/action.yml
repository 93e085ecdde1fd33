name: Stand-in for actions/cache/restore
description: Calls GitHub's own client.
inputs:
  path: {}
  key: {}
  restore-keys: {}
runs:
  using: node20
  main: main.cjs
