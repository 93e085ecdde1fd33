# Links a .pte or .bpte file into a target, as `embedded_model` and `embedded_model_size`.
function(runner_embed_model target file)
  cmake_path(ABSOLUTE_PATH file)
  if(NOT EXISTS "${file}" OR IS_DIRECTORY "${file}")
    message(FATAL_ERROR "cannot embed ${file}: there is no such file")
  endif()
  file(READ "${file}" identifier OFFSET 4 LIMIT 2 HEX)
  if(NOT identifier MATCHES "^(4554|4250)$") # "ET" or "BP"
    message(FATAL_ERROR "cannot embed ${file}: it is not an ExecuTorch program or bundle")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")

  # An array and not `.incbin`, which differs between assemblers.
  file(READ "${file}" bytes HEX)
  string(REPEAT "." 32 one_line)
  string(REGEX REPLACE "${one_line}" "\\0\n" bytes "${bytes}")
  string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${bytes}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}_model.c")
  file(CONFIGURE OUTPUT "${source}" CONTENT [[
#include <stddef.h>
__attribute__((aligned(16))) const unsigned char embedded_model[] = {
${bytes}
};
const size_t embedded_model_size = sizeof embedded_model;
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
