include ../../common/make.config
VERSION := $(shell nvcc --version)
FLAGS = -Werror all-warnings -I/usr/local/cuda/samples/common/inc -I/usr/local/cuda/extras/CUPTI/include
app: a.cu
	nvcc $(FLAGS) -odir out -ptx a.cu -lnppc
	nvprof ./app # kferry: allow build-construct
	cuobjdump app
