#!/usr/bin/env bash
# Real compilers, simulators and gtest for the tests of `gen-ci run`.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install build-essential ccache clang git-lfs libgtest-dev util-linux \
  gcc-xtensa-lx106 picolibc-xtensa-lx106-elf qemu-system-misc binutils-arm-none-eabi qemu-system-arm
