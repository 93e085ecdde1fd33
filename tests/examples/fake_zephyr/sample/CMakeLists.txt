cmake_minimum_required(VERSION 3.20)
project(sample C)

if(NOT EXISTS "${ET_PTE_FILE_PATH}" OR NOT EXISTS "${EXTRA_ZEPHYR_MODULES}/zephyr/module.yml")
  message(FATAL_ERROR "the sample needs a model, and ExecuTorch as a module")
endif()
add_executable(zephyr.elf main.c)
set_target_properties(zephyr.elf PROPERTIES RUNTIME_OUTPUT_DIRECTORY zephyr)
