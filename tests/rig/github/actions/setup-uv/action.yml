name: Stand-in for astral-sh/setup-uv
description: Puts the locked uv in the tool cache, and on PATH.
inputs:
  version: {}
  enable-cache: {}
runs:
  using: node20
  main: main.cjs
