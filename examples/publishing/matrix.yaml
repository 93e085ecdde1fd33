# The stages hold no secret and cannot write, so they run for every pull request.
# Each raw job has one privilege, and gets only the files that it publishes.
name: Publishing
tool: ./third-party/gen-ci
root: . # this folder stands for a repository
repository: acme/firmware

triggers:
  tags: [v*]

stages:
  build:
    run: cc -Os -o app main.c
    artifacts: app
    compare: {size: 1KiB}

  test:
    run:
      - cc --coverage -c main.c && cc --coverage -o app main.o
      - ./app && gcov main.c
      - mkdir -p gen-ci-out/reports/test && cp main.c.gcov gen-ci-out/reports/test

jobs:
  coverage: # its secret makes this job licensed, and no other
    needs: test
    steps:
      - uses: actions/checkout@v7.0.1
        with: {persist-credentials: false}
      - reports: test
      - run: >-
          pipx run codecov-cli upload-process --fail-on-error --disable-search --plugin noop
          --file gen-ci-out/reports/test/main.c.gcov
        env:
          CODECOV_TOKEN: ${{ secrets.CODECOV_TOKEN }}

  release:
    needs: [build, test]
    if: startsWith(github.ref, 'refs/tags/v')
    permissions: {contents: write}
    steps:
      - artifacts: build
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes gen-ci-out/from/build/app
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  comment:
    needs: [build, test]
    if: >- # the token of a pull request from a fork cannot write
      !cancelled() && github.event.pull_request.head.repo.full_name == github.repository
    permissions: {pull-requests: write}
    steps:
      - reports: build
      - reports: test
      - run: |
          cat gen-ci-out/reports/*/summary.md > comment.md
          truncate --size='<65000' comment.md # GitHub takes no longer one
          gh pr comment "$NUMBER" --body-file comment.md --edit-last --create-if-none
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
