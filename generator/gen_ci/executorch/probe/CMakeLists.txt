# Runs a family's CMake code with no compiler, and records what it would compile.
# Variables, conditions, loops, functions and globs are CMake's own. Commands that need a
# toolchain or change the machine are replaced. CMake keeps a replaced command as `_<name>`.
#
#   GEN_CI_SOURCE   the folder that the real build configures
#   GEN_CI_BACKEND  the backend's folder
#   GEN_CI_OUTER    the nearest folder with a CMakeLists.txt, from the backend upwards
#   GEN_CI_ENTRIES  the family's own folders with a CMakeLists.txt
#   GEN_CI_UNKNOWN  commands that the checkout does not define
cmake_minimum_required(VERSION 3.28)
project(probe NONE)
set(PROJECT_SOURCE_DIR "${GEN_CI_SOURCE}")

# CMake points this variable at the probe anew in each folder, so mend it as it is read.
macro(_gen_ci_mend_source_folder)
  set(CMAKE_SOURCE_DIR "${GEN_CI_SOURCE}")
endmacro()
variable_watch(CMAKE_SOURCE_DIR _gen_ci_mend_source_folder)

string(ASCII 30 _gen_ci_fact_end)
string(ASCII 31 _gen_ci_field_end)

function(_gen_ci_record kind)
  string(JOIN "${_gen_ci_field_end}" fact
         "${kind}" "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_LIST_FILE}" ${ARGN})
  _file(APPEND "${GEN_CI_FACTS}" "${fact}${_gen_ci_fact_end}")
endfunction()

function(_gen_ci_ignore)
  foreach(name IN LISTS ARGN)
    function(${name})
    endfunction()
  endforeach()
endfunction()

# Defines commands that only record their arguments. `kind` says what those are.
function(_gen_ci_watch kind)
  foreach(name IN LISTS ARGN)
    cmake_language(EVAL CODE "function(${name})
      _gen_ci_record(${kind} ${name} \${ARGN})
    endfunction()")
  endforeach()
endfunction()

_gen_ci_ignore(
  add_custom_target add_dependencies add_test enable_language exec_program
  execute_process export find_file find_library find_package find_path find_program
  get_target_property install make_directory message remove set_target_properties
  set_tests_properties source_group target_compile_features target_compile_options
  target_link_directories target_link_options target_precompile_headers try_compile try_run
  write_file
)
_gen_ci_watch(definitions add_compile_definitions add_definitions target_compile_definitions)
_gen_ci_watch(includes include_directories target_include_directories)
_gen_ci_watch(generated add_custom_command)
_gen_ci_watch(links target_link_libraries)
_gen_ci_watch(sources target_sources)
_gen_ci_watch(unknown ${GEN_CI_UNKNOWN})

# ExecuTorch's code generation needs torch. Only its arguments matter here.
function(_gen_ci_skip_codegen)
  _gen_ci_ignore(
    gen_custom_ops_aot_lib gen_selected_max_kernel_num gen_selected_ops gen_selected_prim_ops_lib
    merge_yaml
  )
  _gen_ci_watch(bindings generate_bindings_for_kernels)
  _gen_ci_watch(links gen_operators_lib)
endfunction()
_gen_ci_skip_codegen()

function(add_library name)
  _gen_ci_record(sources add_library "${name}" ${ARGN})
  if(NOT TARGET "${name}")
    _add_library("${name}" INTERFACE IMPORTED GLOBAL) # for if(TARGET)
  endif()
endfunction()

function(configure_file input output)
  _gen_ci_record(generated OUTPUT "${output}")
endfunction()

function(add_executable)
  add_library(${ARGV})
endfunction()

macro(project name)
  set(PROJECT_NAME "${name}")
  set(PROJECT_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  set("${name}_SOURCE_DIR" "${CMAKE_CURRENT_SOURCE_DIR}")
endmacro()

function(set_property scope)
  if(NOT scope MATCHES "^(TARGET|TEST)$")
    _set_property(${ARGV})
  endif()
endfunction()

# Only the forms that read. Each names its result in the second or the third argument.
function(file mode)
  if(mode MATCHES "^(GLOB|GLOB_RECURSE|RELATIVE_PATH)$")
    _file(${ARGV})
    return(PROPAGATE "${ARGV1}")
  elseif(mode MATCHES "^(READ|STRINGS|REAL_PATH|TO_CMAKE_PATH|TO_NATIVE_PATH)$")
    _file(${ARGV})
    return(PROPAGATE "${ARGV2}")
  endif()
endfunction()

# CMake's own modules probe compilers and download, and a submodule's files may be absent.
macro(include name)
  if(NOT EXISTS "${CMAKE_ROOT}/Modules/${name}.cmake" OR "${name}" STREQUAL CMakeDependentOption)
    _include("${name}" OPTIONAL RESULT_VARIABLE _gen_ci_included)
    _gen_ci_record(included "${name}" ${ARGN} "${_gen_ci_included}")
    _gen_ci_skip_codegen()
  endif()
endmacro()

# A macro, so that the folder's set(PARENT_SCOPE) reaches the caller.
macro(add_subdirectory folder)
  get_filename_component(_gen_ci_folder "${folder}" ABSOLUTE)
  cmake_path(IS_PREFIX GEN_CI_BACKEND "${_gen_ci_folder}" _gen_ci_inside)
  if(_gen_ci_inside AND EXISTS "${_gen_ci_folder}/CMakeLists.txt")
    _gen_ci_record(entered "${_gen_ci_folder}")
    string(RANDOM LENGTH 16 _gen_ci_build_folder)
    _set_property(GLOBAL APPEND PROPERTY GEN_CI_ENTERED "${_gen_ci_folder}")
    _add_subdirectory("${_gen_ci_folder}" "${CMAKE_BINARY_DIR}/${_gen_ci_build_folder}")
  else()
    _gen_ci_record(skipped "${_gen_ci_folder}")
  endif()
endmacro()

if(GEN_CI_OUTER)
  _add_subdirectory("${GEN_CI_OUTER}" outer)
  # The family's folders below need its variables, as they have them in the real build.
  get_directory_property(_gen_ci_names DIRECTORY "${GEN_CI_OUTER}" VARIABLES)
  list(FILTER _gen_ci_names EXCLUDE REGEX "^(CMAKE_CURRENT_|CMAKE_PARENT_|_gen_ci_)")
  foreach(_gen_ci_name IN LISTS _gen_ci_names)
    get_directory_property(
      "${_gen_ci_name}" DIRECTORY "${GEN_CI_OUTER}" DEFINITION "${_gen_ci_name}"
    )
  endforeach()
endif()

_gen_ci_record(outer-end)
foreach(_gen_ci_entry IN LISTS GEN_CI_ENTRIES)
  get_property(_gen_ci_entered GLOBAL PROPERTY GEN_CI_ENTERED)
  if(NOT _gen_ci_entry IN_LIST _gen_ci_entered)
    add_subdirectory("${_gen_ci_entry}")
  endif()
endforeach()
_gen_ci_record(end)
