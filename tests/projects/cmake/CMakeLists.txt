# The CUDA language, a glob, device code linked across a static library, and a host file that calls the runtime.
cmake_minimum_required(VERSION 3.18)
project(modern LANGUAGES CXX CUDA)

find_package(CUDAToolkit 11.0 REQUIRED)

set(CMAKE_CUDA_STANDARD 17)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 70 80)
endif()
set(CMAKE_CUDA_FLAGS "--expt-relaxed-constexpr -Xcompiler=-Wall,-DFROM_HOST_LIST")

add_subdirectory(kernels)
add_subdirectory(app)
