# Arm's gcc with picolibc, for QEMU's MPS2 boards. Semihosting carries the output and the exit code.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CPU cortex-m4 CACHE STRING "The value of -mcpu")
set(CMAKE_C_FLAGS_INIT "-mcpu=${CPU} -mthumb --specs=picolibc.specs -ffunction-sections -fdata-sections")

# The stack starts at the end of RAM, so its size here must agree with `memory` in the matrix.
string(JOIN " " CMAKE_EXE_LINKER_FLAGS_INIT
  --oslib=semihost --crt0=semihost
  -Wl,--defsym=__flash=0 -Wl,--defsym=__flash_size=4M
  -Wl,--defsym=__ram=0x20000000 -Wl,--defsym=__ram_size=16K)
