# Builds a CMake project with Arm's gcc, and runs its Unity tests on QEMU. For your own project,
# change `toolchain_file`, the paths under cmake-out/, and each core's `memory`.
name: Firmware
tool: ./third-party/gen-ci

toolchains:
  gcc: # has no `archive`, so its programs are on PATH
    setup: |
      hash ccache qemu-system-arm arm-none-eabi-gcc 2>/dev/null &&
        test -f "$(arm-none-eabi-gcc -print-file-name=picolibc.specs)" && exit
      sudo apt-get update
      sudo apt-get install --yes --no-install-recommends \
        ccache gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm

cores:
  m4:
    toolchain: gcc
    cmake: {CPU: cortex-m4}
    memory: # the budget: the build fails if an image does not fit
      flash: {origin: 0, size: 64KiB}
      ram: {origin: 0x20000000, size: 16KiB}
    simulator:
      command: [qemu-system-arm, -M, mps2-an386, -nic, none, -display, none,
                -icount, "shift=7,align=off,sleep=off", # SysTick then counts instructions
                -semihosting-config, enable=on, -kernel, "{program}"]

stages:
  build:
    cores: all
    cmake:
      toolchain_file: cmake/arm-none-eabi.cmake
      options: {CMAKE_BUILD_TYPE: MinSizeRel}
    artifacts: [cmake-out/firmware, cmake-out/tests/test_*]
    compare: true # shows what a pull request does to each size; {size: 1KiB} would set a limit

  test:
    needs: build
    compare: true # and to the instructions of each case; {cycles: 2%} would set a limit
    tests:
      unit:
        each: cmake-out/tests/test_* # a new tests/test_*.c needs no change here
        timeout: 30
        expect: {unity: 1} # at least one case passes, and none fails
