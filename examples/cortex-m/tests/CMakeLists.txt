# To build without a network, set UNITY_DIR to a copy of Unity's repository.
if(DEFINED ENV{UNITY_DIR})
  set(FETCHCONTENT_SOURCE_DIR_UNITY $ENV{UNITY_DIR})
endif()
include(FetchContent)
FetchContent_Declare(unity
  GIT_REPOSITORY https://github.com/ThrowTheSwitch/Unity.git
  GIT_TAG cbcd08fa7de711053a3deec6339ee89cad5d2697 # v2.6.1
  SOURCE_SUBDIR src) # has no CMakeLists.txt, so Unity is only fetched
FetchContent_MakeAvailable(unity)

add_library(unity OBJECT ${unity_SOURCE_DIR}/src/unity.c)
target_include_directories(unity PUBLIC ${unity_SOURCE_DIR}/src)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} core unity)
endforeach()
