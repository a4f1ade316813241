# A licence.
option(USE_CUDA "Use CUDA, with -G" ON)
if(USE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  set(CMAKE_CUDA_COMPILER
      /usr/local/cuda/bin/nvcc)
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED COMPONENTS cublas)
endif()
#[[ set(CMAKE_CUDA_FLAGS -G) ]]
string(APPEND CMAKE_CUDA_FLAGS " -gencode arch=compute_70,code=sm_70 -Xcompiler \"-Wall -fopenmp\" -rdc=true")
string(REPLACE "-G" "" CMAKE_CUDA_FLAGS_${CONFIG} "${CMAKE_CUDA_FLAGS_DEBUG}")
set(FAST -use_fast_math)
list(APPEND GPU_FLAGS "-gencode" "arch=compute_80,code=sm_80" "-G" "--extended-lambda")
list(JOIN WARNINGS " " JOINED)
target_compile_options(app PRIVATE -Xcompiler ${JOINED}
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra;-G>"
  "$<$<COMPILE_LANGUAGE:C,CUDA>:SHELL:-Xcudafe --diag_suppress=177>"
  $<$<CONFIG:Debug>:-lineinfo>)
set_source_files_properties(a.cpp PROPERTIES LANGUAGE CUDA COMPILE_FLAGS -maxrregcount=32)
set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 70 80)
include_directories(SYSTEM ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} $ENV{CUDA_HOME}/include /opt/cuda/include)
link_directories(${CUDA_TOOLKIT_ROOT_DIR}/lib64)
add_library(cusparse INTERFACE)
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  target_link_libraries(app cusparse cublas cudadevrt -lcurand)
elseif(TARGET CUDA::cufft)
  target_link_libraries(app CUDA::cufft_static CUDA::nvrtc)
endif()
find_library(RUNTIME cudart HINTS cuda)
add_custom_command(OUTPUT k.fatbin COMMAND ${CMAKE_CUDA_COMPILER} -arch=${ARCH} -fatbin k.cu COMMENT "nvcc -G")
cuda_add_cufft_to_target(app)
