file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(kernels STATIC ${sources})
target_include_directories(kernels PUBLIC .)
target_compile_features(kernels PRIVATE cuda_std_17)
target_compile_options(kernels PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:
    -Xptxas -v       # registers
    --use_fast_math
    -DONLY_FOR_GPU
  >
)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "75;86")
target_link_libraries(kernels PUBLIC CUDA::cudart)
