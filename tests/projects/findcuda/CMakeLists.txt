# FindCUDA, found only in a subdirectory whose library is linked here.
cmake_minimum_required(VERSION 3.5)
project(legacy)

set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -std=c++14 -DFROM_CXX_FLAGS")
add_subdirectory(gpu)

add_executable(app main.cpp)
target_link_libraries(app fill)
