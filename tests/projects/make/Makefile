# Device code is compiled and linked by nvcc, and the program by the host's compiler.

include config/cuda.mk

GPU_OBJECTS := $(patsubst %.cu,%.o,$(wildcard src/*.cu))

app: src/main.o src/count.o $(GPU_OBJECTS) device.o
	$(CXX) $^ -o $@ $(LDLIBS)

device.o: $(GPU_OBJECTS)
	$(NVCC) $(GPU_CODE) -dlink $^ -o $@

%.o: %.cu
	@$(NVCC) $(GPU_CODE) $(OPTIONS) -dc $< -o $@

%.o: %.c
	$(NVCC) -std=c++14 -c $< -o $@

%.o: %.cpp
	$(CXX) -std=c++17 -Wall -Werror -I$(CUDA_HOME)/include -c $< -o $@
