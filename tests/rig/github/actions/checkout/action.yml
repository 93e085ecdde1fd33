name: Stand-in for actions/checkout
description: Runs the same git commands, and like it has a step at the job's end.
inputs:
  token: {default: "${{ github.token }}"}
  fetch-depth: {default: 1}
  submodules: {}
  lfs: {}
  persist-credentials: {}
runs:
  using: node20
  main: main.cjs
  post: main.cjs
