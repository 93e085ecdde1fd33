name: Make
tool: ./third-party/gen-ci
stages:
  build:
    submodules: [library]
    setup: tools/setup.sh
    run:
      - make CC="ccache cc" OPTION=1
      - ./app
    artifacts: [app, src/stack.ci]
    compare: {size: 4000}
