CUDA_HOME ?= /usr/local/cuda
NVCC      := $(CUDA_HOME)/bin/nvcc -ccbin $(CXX)
SMS       := 70 80
GPU_CODE  := $(foreach sm,$(SMS),-gencode arch=compute_$(sm),code=sm_$(sm))
OPTIONS   := -O2 -G \
             --expt-extended-lambda \
             -Xcompiler "-Wall,-DFROM_HOST_LIST"
LDLIBS    := -L$(CUDA_HOME)/lib64 -lcuda -lcudart -lcudadevrt
