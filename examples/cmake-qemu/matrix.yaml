# Cross-compiles a CMake project and tests it on QEMU. For your own project, change the two
# `cmake-out/firmware` paths and what the test expects.
name: Firmware
tool: ./third-party/gen-ci
root: . # this folder stands for a repository

toolchains:
  debian: # has no `archive`, so its programs are on PATH
    setup: |
      hash cc ccache xtensa-lx106-elf-gcc qemu-system-xtensa 2>/dev/null && exit
      sudo apt-get update
      sudo apt-get install --yes gcc ccache \
        gcc-xtensa-lx106 picolibc-xtensa-lx106-elf qemu-system-misc

cores:
  lx106:
    toolchain: debian
    simulator:
      command: [qemu-system-xtensa, -M, sim, -cpu, lx106, -nodefaults, -display, none,
                -icount, "shift=5,sleep=off", # timers follow instructions, so every run is the same
                -semihosting-config, "enable=on,arg={program},arg={args}", -kernel, "{program}"]

stages:
  build:
    cores: all
    cmake: # this toolchain file ships with gen-ci, and gives a program printf, argv and files
      toolchain_file: $ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake
      options: {CMAKE_BUILD_TYPE: MinSizeRel}
      env: {CFLAGS: -g, CXXFLAGS: -g} # gives the profile its lines, and takes no memory
    artifacts: cmake-out/firmware
    compare: true # shows what a pull request does to its size; {size: 1KiB} would set a limit

  test:
    needs: build
    profile: true # instructions by function, the peak stack, lines that ran, and where it crashed
    compare: true # shows how a pull request changes them; {cycles: 2%, stack: 64} would set limits
    tests:
      self-test:
        program: cmake-out/firmware
        timeout: 30
        expect: {contains: self-test passed}
