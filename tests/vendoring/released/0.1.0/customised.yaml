# Raw steps, raw jobs and a template. The commit here is a placeholder.
name: Customised
tool: ./tools/gen ci
output: customised.yml
repository: acme/firmware
templates: templates

stages:
  build:
    python: 3.10
    env: {MODE: ON, BUILD: 010, BRANCH: "${{ github.head_ref }}", NOTE: "a: b # c"}
    before:
      - name: Make room
        run: |
          df -h
          rm -rf scratch
    run: make
    after:
      - if: failure()
        uses: actions/upload-artifact@v7.0.0
        with: {name: logs, path: logs, retention-days: 3}

jobs:
  notes:
    needs: build
    if: github.event_name == 'push'
    steps:
      - run: echo built
  infra:
    needs: build
    uses: acme/infra/.github/workflows/linux.yml@main
    permissions: {contents: read, id-token: write}
    with: {timeout: 90, version: "90"}

pins:
  acme/infra@main: "4444444444444444444444444444444444444444"
