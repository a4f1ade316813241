# The clients, built as a project that uses SPIRV-Tools' packages would build them.
cmake_minimum_required(VERSION 3.16)
project(clients C CXX)

find_package(Threads REQUIRED)
# The peer's package SPIRV-Tools-reduce does not load.
foreach(part "" -opt -diff -link -lint -tools)
  find_package(SPIRV-Tools${part} CONFIG REQUIRED)
endforeach()

get_target_property(validator spirv-val LOCATION)
if(NOT EXISTS "${validator}")
  message(FATAL_ERROR "${validator} does not exist")
endif()

function(client source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

client(classes.cpp SPIRV-Tools-link SPIRV-Tools-opt)
client(passes.cpp ${SPIRV-Tools-opt_LIBRARIES})
client(optimizer.c SPIRV-Tools-opt)
client(threads.c SPIRV-Tools-opt Threads::Threads)
client(tools.c SPIRV-Tools-shared)
