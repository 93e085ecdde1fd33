name: CMake
tool: ./third-party/gen-ci
stages:
  build:
    submodules: [library]
    setup: tools/setup.sh
    cmake: {options: {OPTION: 1}}
    run: '"$GEN_CI_BUILD/app"'
    artifacts: [cmake-out/app, cmake-out/CMakeFiles/app.dir/src/*.o]
    compare: {size: 4000}
