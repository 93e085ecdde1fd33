# Makes ExecuTorch's code generation register only the operators in GEN_CI_OPERATORS:
#
#   cmake -DGEN_CI_OPERATORS="aten::add.out;aten::relu.out" -DCMAKE_PROJECT_INCLUDE=<this file> ...
#
# Every operator library starts with a call of ExecuTorch's gen_selected_ops(). That function cannot
# be wrapped, since each folder that calls it defines it again. So this file watches the variable
# that holds its ROOT_OPS argument, and narrows the arguments just before the function reads them.

include_guard(GLOBAL)
cmake_policy(VERSION 3.20) # for this file alone, whatever the project asks for

if(NOT DEFINED GEN_CI_OPERATORS)
  message(FATAL_ERROR "select_operators.cmake needs the list GEN_CI_OPERATORS")
endif()

# The operators that a kernel list names, as `op: add.out` or `func: cadence::f.out(...)`.
function(gen_ci_read_operators file result)
  set(entry "(^|\n)-? +(op|func): +[\"']?")
  file(READ "${file}" text)
  string(REGEX MATCHALL "${entry}[A-Za-z0-9_:.]+" operators "${text}")
  list(TRANSFORM operators REPLACE "${entry}" "")
  list(TRANSFORM operators PREPEND "aten::" REGEX "^[^:]+$")
  set(${result} "${operators}" PARENT_SCOPE)
endfunction()

# Runs inside gen_selected_ops(), whose parsed arguments are the GEN_* variables.
function(gen_ci_narrow_selection variable access)
  get_property(seen GLOBAL PROPERTY gen_ci_libraries)
  if(NOT access MATCHES "READ_ACCESS" OR NOT GEN_LIB_NAME OR GEN_LIB_NAME IN_LIST seen)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY gen_ci_libraries "${GEN_LIB_NAME}")
  if(GEN_OPS_FROM_MODEL)
    message(FATAL_ERROR "${GEN_LIB_NAME} already takes its operators from ${GEN_OPS_FROM_MODEL}: "
                        "use either that or `cmake.models`")
  endif()

  string(REGEX MATCHALL "[^,; ]+" offered "${GEN_ROOT_OPS}")
  if(GEN_INCLUDE_ALL_OPS OR (GEN_OPS_SCHEMA_YAML AND NOT EXISTS "${GEN_OPS_SCHEMA_YAML}"))
    set(offered ${GEN_CI_OPERATORS}) # there is no list to read, or the build has yet to write it
  elseif(GEN_OPS_SCHEMA_YAML)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${GEN_OPS_SCHEMA_YAML}")
    gen_ci_read_operators("${GEN_OPS_SCHEMA_YAML}" listed)
    list(APPEND offered ${listed})
  endif()

  set(selected "")
  foreach(operator IN LISTS GEN_CI_OPERATORS)
    if(operator IN_LIST offered)
      list(APPEND selected "${operator}")
    endif()
  endforeach()
  set_property(GLOBAL PROPERTY gen_ci_operators_of_${GEN_LIB_NAME} "${selected}")

  list(JOIN selected "," selected)
  message(STATUS "${GEN_LIB_NAME} registers only [${selected}]")
  set(GEN_ROOT_OPS "${selected}" PARENT_SCOPE)
  set(GEN_OPS_SCHEMA_YAML "" PARENT_SCOPE)
  set(GEN_INCLUDE_ALL_OPS "" PARENT_SCOPE)
endfunction()

# The targets that the project's executables link, directly or not.
function(gen_ci_linked_targets result)
  set(folders "${CMAKE_SOURCE_DIR}")
  set(pending "")
  while(folders)
    list(POP_FRONT folders folder)
    get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
    get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    list(APPEND folders ${children})
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      if(type STREQUAL "EXECUTABLE")
        list(APPEND pending ${target})
      endif()
    endforeach()
  endwhile()

  set(linked "")
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending target)
    if(TARGET "${target}" AND NOT target IN_LIST linked)
      list(APPEND linked ${target})
      foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES ALIASED_TARGET)
        get_property(libraries TARGET ${target} PROPERTY ${property})
        string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" names "${libraries}")
        list(APPEND pending ${names}) # also those inside generator expressions
      endforeach()
    endif()
  endwhile()
  set(${result} "${linked}" PARENT_SCOPE)
endfunction()

function(gen_ci_check_selection)
  get_property(generated GLOBAL PROPERTY gen_ci_libraries)
  if(NOT generated)
    message(FATAL_ERROR
            "`cmake.models` had no effect: nothing in this build calls ExecuTorch's "
            "gen_selected_ops(). Put it on the stage that builds ExecuTorch from source.")
  endif()

  # A Cadence build also defines portable_ops_lib, whose kernels are of no use to its runner.
  gen_ci_linked_targets(linked)
  set(libraries "")
  foreach(library IN LISTS generated)
    if(library IN_LIST linked)
      list(APPEND libraries ${library})
    endif()
  endforeach()
  if(NOT libraries) # a later build links them
    set(libraries ${generated})
  endif()

  set(unknown ${GEN_CI_OPERATORS})
  # The runtime registers these primitives itself.
  list(FILTER unknown EXCLUDE REGEX "^(executorch_prim::|aten::(sym_|_local_scalar_dense$))")
  foreach(library IN LISTS libraries)
    get_property(registered GLOBAL PROPERTY gen_ci_operators_of_${library})
    list(REMOVE_ITEM unknown ${registered})
  endforeach()
  if(unknown)
    list(JOIN libraries " or " libraries)
    list(JOIN unknown "\n  " unknown)
    message(FATAL_ERROR
            "The models need operators that have no kernel in ${libraries}:\n  ${unknown}")
  endif()
endfunction()

variable_watch(GEN_ROOT_OPS gen_ci_narrow_selection)
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL gen_ci_check_selection)
