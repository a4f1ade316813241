add_executable(app main.cpp)
target_compile_options(app PRIVATE -std=c++17 -Wall -Werror)
target_link_libraries(app PRIVATE kernels CUDA::cusparse)
