# Cross-compiles a CMake project and tests it on QEMU. For your own project, change the two
# `cmake-out/firmware` paths and what the test expects.
name: Firmware
tool: ./third-party/gen-ci

toolchains:
  debian: # has no `archive`, so its programs are on PATH
    setup: |
      hash ccache xtensa-lx106-elf-gcc qemu-system-xtensa 2>/dev/null && exit
      sudo apt-get update
      sudo apt-get install --yes ccache gcc-xtensa-lx106 picolibc-xtensa-lx106-elf qemu-system-misc

cores:
  lx106:
    toolchain: debian
    simulator:
      command: [qemu-system-xtensa, -M, sim, -cpu, lx106, -nodefaults, -display, none,
                -icount, "shift=5,sleep=off", # the board's clock then counts instructions
                -semihosting-config, "enable=on,arg={program},arg={args}", -kernel, "{program}"]

stages:
  build:
    cores: all
    cmake: # this toolchain file ships with gen-ci, and gives a program printf, argv and files
      toolchain_file: $ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake
      options: {CMAKE_BUILD_TYPE: MinSizeRel}
    artifacts: cmake-out/firmware
    compare: true # shows what a pull request does to its size; {size: 1KiB} would set a limit

  test:
    needs: build
    compare: true # and to each count that the program prints as `# cost <name>: <N> <unit>`
    tests:
      self-test:
        program: cmake-out/firmware
        timeout: 30
        expect: {contains: self-test passed}
