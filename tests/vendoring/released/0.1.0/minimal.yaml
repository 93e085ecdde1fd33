name: Minimal
tool: ./third-party/gen-ci
output: minimal.yml
stages:
  build:
    run: make
