# Builds for an x86 host as if it were a 32-bit DSP, under ASan and UBSan. install.sh has what it
# needs.

set(flags
  -m32 # HiFi's operators keep pointers in 32 bits
  -msse2 -mfpmath=sse # or floats would have 80 bits in registers
  -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all
  -ftrivial-auto-var-init=pattern # a variable that was never set is then wrong in every run
  -g1) # lines, which is all that a report needs
list(JOIN flags " " flags)
set(CMAKE_C_FLAGS_INIT "${flags}")
set(CMAKE_CXX_FLAGS_INIT "${flags}")

# No optimiser and no NDEBUG: it compiles fastest, and keeps ExecuTorch's debug checks.
set(CMAKE_C_FLAGS_DEBUG "" CACHE STRING "")
set(CMAKE_CXX_FLAGS_DEBUG "" CACHE STRING "")
set(CMAKE_BUILD_TYPE Debug CACHE STRING "")
