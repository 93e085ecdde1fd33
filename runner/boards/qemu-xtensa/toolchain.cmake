# Builds bare-metal programs for `qemu-system-xtensa -M sim -cpu lx106`, with Debian's
# gcc-xtensa-lx106 and picolibc-xtensa-lx106-elf. A project needs no change: every executable gets
# the start-up code, the C library's system calls and a crash handler from this folder.
#
# That compiler has no C++ library. install.sh unpacks the headers of Debian's
# libstdc++-arm-none-eabi-dev for it. QEMU_XTENSA_LIBSTDCXX, here or in the environment, names
# another place for them.

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR xtensa)

if(DEFINED ENV{XTENSA_CORE}) # the same compiler, installed by `gen-ci fetch` under Cadence's names
  find_program(CMAKE_C_COMPILER xt-clang REQUIRED)
  find_program(CMAKE_CXX_COMPILER xt-clang++ REQUIRED)
  find_program(CMAKE_AR NAMES xt-ar xtensa-lx106-elf-ar ar REQUIRED)
else()
  find_program(CMAKE_C_COMPILER xtensa-lx106-elf-gcc REQUIRED)
  find_program(CMAKE_CXX_COMPILER xtensa-lx106-elf-g++ REQUIRED)
  find_program(CMAKE_AR xtensa-lx106-elf-ar REQUIRED)
endif()

# A plain call reaches only 512 KiB.
set(CMAKE_C_FLAGS_INIT "-mlongcalls -ffunction-sections -fdata-sections")
set(CMAKE_ASM_FLAGS_INIT "-mlongcalls")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fno-exceptions -fno-rtti -fno-threadsafe-statics")
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES "${CMAKE_C_STANDARD_INCLUDE_DIRECTORIES}")

set(QEMU_XTENSA_LIBSTDCXX "$ENV{QEMU_XTENSA_LIBSTDCXX}" CACHE PATH
    "Where libstdc++-arm-none-eabi-dev is unpacked")
if(NOT QEMU_XTENSA_LIBSTDCXX AND IS_DIRECTORY /usr/local/share/qemu-xtensa)
  set(QEMU_XTENSA_LIBSTDCXX /usr/local/share/qemu-xtensa)
endif()
if(QEMU_XTENSA_LIBSTDCXX)
  # Cortex-M0 is the variant that, like lx106, has 32 bits, no FPU and no atomic instructions.
  file(GLOB _headers "${QEMU_XTENSA_LIBSTDCXX}/usr/include/newlib/c++/*")
  if(NOT _headers)
    message(FATAL_ERROR "${QEMU_XTENSA_LIBSTDCXX} has no usr/include/newlib/c++")
  endif()
  list(GET _headers -1 _headers)
  list(APPEND CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES
       "${_headers}" "${_headers}/arm-none-eabi/thumb/v6-m/nofp")
endif()

# The board is built here and not as a target, so that CMake's link checks can use it and a
# project's install(EXPORT) never sees it. The folder's name changes with the sources, which makes
# every executable link again.
function(qemu_xtensa_build_board library)
  file(GLOB_RECURSE inputs "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  list(TRANSFORM CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES PREPEND -isystem OUTPUT_VARIABLE includes)
  set(digest "${includes}")
  foreach(input IN LISTS inputs)
    file(SHA1 "${input}" part)
    string(SHA1 digest "${digest}${part}")
  endforeach()
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/qemu-xtensa-${digest}")
  set(${library} "${folder}/libboard.a" PARENT_SCOPE)
  if(EXISTS "${folder}/libboard.a")
    return()
  endif()

  file(MAKE_DIRECTORY "${folder}")
  file(GLOB c_sources "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.[cS]")
  file(GLOB cxx_sources "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.cpp")
  separate_arguments(c_flags UNIX_COMMAND "-c -Os -Wall -Wextra ${CMAKE_C_FLAGS_INIT}")
  separate_arguments(cxx_flags UNIX_COMMAND "-c -Os -Wall -Wextra ${CMAKE_CXX_FLAGS_INIT}")
  execute_process(
    COMMAND "${CMAKE_C_COMPILER}" ${c_flags} ${c_sources}
    COMMAND "${CMAKE_CXX_COMPILER}" ${cxx_flags} ${includes} ${cxx_sources}
    WORKING_DIRECTORY "${folder}" COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB objects "${folder}/*.o")
  execute_process(
    COMMAND "${CMAKE_AR}" rcs "${folder}/libboard.a" ${objects} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

get_property(_in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT _in_try_compile)
  qemu_xtensa_build_board(QEMU_XTENSA_BOARD)
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES QEMU_XTENSA_BOARD QEMU_XTENSA_LIBSTDCXX)

# Last on the command line: the C library makes plain calls to the board, so they must lie close.
# Relaxation would shorten the calls that happen to be near, so that a change to one function could
# alter the size and the instruction count of another.
string(JOIN " " CMAKE_C_STANDARD_LIBRARIES
       -nostdlib "-T \"${CMAKE_CURRENT_LIST_DIR}/memory.ld\"" -Wl,--gc-sections,--no-relax
       -Wl,--start-group "\"${QEMU_XTENSA_BOARD}\"" -lm -lc -lgcc -Wl,--end-group)
set(CMAKE_CXX_STANDARD_LIBRARIES "${CMAKE_C_STANDARD_LIBRARIES}")
