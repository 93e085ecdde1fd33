include($ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake)
