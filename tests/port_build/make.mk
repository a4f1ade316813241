# A licence.

# Where CUDA is.
CUDA_PATH ?= /usr/local/cuda-12.4
NVCC := $(shell which nvcc)
FLAGS = -m64 -G -arch sm_70 -std c++14 --use_fast_math # -arch=sm_20 stays in a comment
FLAGS += -gencode arch=compute_70,code=sm_70 \
         -gencode=arch=compute_80,code=\"sm_80,compute_80\" \
         -Xptxas -v,-O3 -lineinfo \
         --threads 0
FLAGS += $(addprefix -Xcompiler ,$(CXXFLAGS)) $(addprefix -arch=sm_,$(SMS)) $(if $(DEBUG),-G,-fmad=false)
FLAGS += -Xcompiler -Wl\,-rpath\,/usr/local/cuda/lib64 -Xlinker=-z,now -Xcompiler=-fPIC,-fno-gnu-unique
$(foreach sm,$(SMS),$(eval GENCODE += -gencode arch=compute_$(sm),code=sm_$(sm)))
MAC_FLAGS = -arch x86_64 -G
INCLUDES = -isystem $(CUDA_PATH)/targets/x86_64-linux/include -I $(CUDA_INC_PATH) -Isrc/cuda/include
LIBS = -L"$(CUDA_PATH)/lib64/stubs" -lcudart_static -lculibos -lcublas -lnvrtc $(CUDA_PATH)/lib64/libcufft.so.11
LIBRARIES := cudart curand m

ifeq ($(wildcard $(CUDA_PATH)/bin/nvcc),)
  $(error nvcc -G is missing)
endif

app: main.cu util.o
	@echo nvcc -G
	$(QUIET)$(CUDA_PATH)/bin/nvcc $(FLAGS) $^ -o $@
.cu.o: ; cd src && nvcc -x cu -c $< # nvcc
host.o: host.cpp
	$(CXX) $(MAC_FLAGS) -c $<
	$(MAKE) -C lib CC=nvcc NVCCFLAGS="-G -O2"
define kernel
$(1).fatbin: $(1).cu
	$$(NVCC) -fatbin $$< -o $$@
endef
# kferry: off
OLD = nvcc -arch=sm_20
# kferry: on
