CUDA_HOME ?= /usr/local/cuda

kernel.o: kernel.cu
	$(CUDA_HOME)/bin/nvcc -arch=sm_80 -c $< -o $@
